# A shop's assistant that knows the catalogue. "beseda check ." finds the faults of this file.

models:
  main: # any OpenAI-style endpoint; the manual's models.md has the other providers
    base_url: {env: OPENAI_BASE_URL, default: "https://api.openai.com/v1"}
    model: {env: OPENAI_MODEL, default: SUGGESTED_MODEL}
    api_key: {env: OPENAI_API_KEY, default: ""}

tools:
  catalog:
    kind: duckdb
    file: catalog.csv
    about: Finds the products that the shop sells, with their prices in roubles and how many are in stock.

  # To call your own API, uncomment this, and add orders to the agent's tools.
  # orders:
  #   kind: http
  #   auth: {type: bearer, token: {env: SHOP_TOKEN}}
  #   functions:
  #     my_orders:
  #       description: Lists the customer's orders.
  #       url: https://shop.example/orders
  #       bind: {customer: customer_id} # filled by the server; the model never sees it

agents:
  shop:
    model: main
    greeting: Hello! Ask me about a product.
    prompt: >-
      You are the assistant of an online shop. Look products up with your functions, and never guess.
      Answer in one or two sentences, in the customer's language.
    tools: [catalog]
