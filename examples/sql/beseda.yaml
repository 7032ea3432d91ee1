# An assistant that answers from PostgreSQL. Load schema.sql, set DB_PASSWORD, and try:
#   beseda tools call examples/sql find_products '{"tags": ["kitchen"]}'
#   beseda tools call examples/sql my_orders --customer-id 7

models:
  main:
    base_url: {env: OPENAI_BASE_URL, default: "http://127.0.0.1:8091/v1"}
    model: {env: OPENAI_MODEL, default: local}
    api_key: {env: OPENAI_API_KEY, default: ""}

tools:
  shop_db:
    kind: sql
    driver: postgres
    host: {env: DB_HOST, default: localhost}
    port: {env: DB_PORT, default: 5432}
    database: shop
    user: shop_reader
    password: {env: DB_PASSWORD}
    max_rows: 20
    functions:
      find_products:
        description: Lists the products on sale, cheapest first.
        sql: |
          SELECT sku, name, price, tags FROM products
          WHERE tags @> @tags AND (@max_price IS NULL OR price <= @max_price)
          ORDER BY price
        parameters:
          type: object
          properties:
            tags: {type: array, items: {enum: [kitchen, office, electric, gift]}, default: []}
            max_price: {type: number}

      # Offered only when your backend has said who the customer is.
      my_orders:
        description: Lists the orders of the customer who is writing, newest first.
        sql: |
          SELECT id, name, status, placed_at FROM orders JOIN products USING (sku)
          WHERE customer_id = @customer
          ORDER BY placed_at DESC
        bind: {customer: customer_id}

agents:
  shop:
    model: main
    visibility: public
    prompt: >-
      You are the assistant of an online shop. Look products and orders up with your functions, and never guess.
      Answer in one or two sentences, in the customer's language.
    tools: [shop_db]
