# beseda test examples/sql
agent: shop
mocks:
  find_products: [{name: Electric kettle, price: 1990.50}]
  my_orders: [{id: 1042, name: Electric kettle, status: shipped}]
tests:
  - name: finds products by tag and price
    steps:
      - user: What kitchen products do you have under 3000?
        calls: {find_products: {tags: [kitchen], max_price: 3000}}
        says: kettle
  - name: lists the customer's orders
    customer_id: 7
    steps:
      - user: Show me my orders.
        calls: {my_orders: {}}
        says: kettle
