# beseda test examples/shop
agent: shop
mocks:
  get_order: {item: electric kettle, status: shipped, location: the sorting centre in Kazan, arrives: in 2 days}
  my_orders:
    - {id: "1042", item: electric kettle, status: shipped}
    - {id: "1043", item: green tea, status: being packed}
tests:
  - name: tracks an order
    steps:
      - user: Where is order 1042?
        calls: {get_order: {order_id: "1042"}}
        says: Kazan
  - name: lists the customer's orders
    customer_id: anna
    steps:
      - user: Show me all my orders.
        calls: {my_orders: {}}
        says: [kettle, tea]
  - name: asks before it cancels
    customer_id: anna
    steps:
      - user: Please cancel order 1043.
        approval: "1043"
      - user: "yes"
        calls: {cancel_order: {order_id: "1043"}}
        says: cancel
  - name: verifies a guest by a code
    mocks:
      send_code: {sent: true, challenge: abc}
      check_code: {valid: true, customer: anna}
    steps:
      - user: Send me a code for order 1043.
        calls: {send_code: {order_id: "1043"}}
        variables: {challenge: abc}
        customer_id: null
      - user: The code is 481516.
        calls: {check_code: {code: "481516", challenge: abc}}
        customer_id: anna
  - name: finds a price in the catalogue
    steps:
      - user: How much is the Samovar?
        calls: {query_catalog: {}}
        says: 14.?900
