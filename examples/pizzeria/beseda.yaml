# A scripted bot that gives one branch, the order itself, to an agent.
#   beseda test examples/pizzeria
#   beseda chat examples/pizzeria pizzeria
settings:
  timezone: Europe/Moscow

models:
  main:
    base_url: {env: OPENAI_BASE_URL, default: "http://127.0.0.1:8091/v1"}
    model: {env: OPENAI_MODEL, default: local}
    api_key: {env: OPENAI_API_KEY, default: ""}

agents:
  pizza_order:
    model: main
    prompt: >-
      Ты принимаешь заказ в пиццерии. Меню: {{ custom_data.menu }}. Узнай, какую пиццу хочет клиент и какого размера,
      затем верни разговор с этими ответами. Отвечай коротко.
    builtins:
      back_to_original_project: {state: /Order/Confirmed}

scenarios:
  pizzeria:
    path: pizzeria/
    visibility: public
    aliases: {1000001-pizza_order: pizza_order}
