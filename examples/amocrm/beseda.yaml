# Every completed form becomes a deal with its contact in amoCRM.
# Make a private integration with a long-lived token. Put your account's address into the url below, and the token into
# AMOCRM_TOKEN.

settings: {timezone: Europe/Moscow, phone_region: RU}

models:
  main:
    base_url: {env: OPENAI_BASE_URL, default: "http://127.0.0.1:8091/v1"}
    model: {env: OPENAI_MODEL, default: local}
    api_key: {env: OPENAI_API_KEY, default: ""}

tools:
  amocrm:
    kind: http
    auth: {type: bearer, token: {env: AMOCRM_TOKEN}}
    functions:
      create_deal:
        description: Adds a deal and its contact.
        method: POST
        url: https://account.amocrm.example/api/v4/leads/complex
        parameters:
          type: object
          required: [title, name, phone]
          properties: {title: {type: string}, name: {type: string}, phone: {type: string}}
        body:
          - name: "{{ args.title }}"
            request_id: "{{ conversation_id }}"
            _embedded:
              tags: [{name: beseda}]
              contacts:
                - first_name: "{{ args.name }}"
                  custom_fields_values:
                    - {field_code: PHONE, values: [{value: "{{ args.phone }}", enum_code: WORK}]}
        result: {deal_id: /0/id, contact_id: /0/contact_id}

agents:
  sales:
    model: main
    visibility: public
    greeting: Здравствуйте! Оставьте заявку, и менеджер вам перезвонит.
    prompt: Ты принимаешь заявки на офисную мебель. Отвечай коротко.
    form: {template: lead, closing: "Спасибо, заявка принята.", end_call: true}

hooks:
  new_deal:
    on: form.completed
    call: create_deal
    with: {title: "Заявка: {{ fields.interest }}", name: "{{ fields.name }}", phone: "{{ fields.phone }}"}
