# Every conversation that leaves a phone number becomes a lead in Bitrix24, with its transcript.
# Make an inbound webhook with the scope crm. Its address is https://PORTAL/rest/USER/CODE/: put the portal and the
# user's id into the url below, and the code into BITRIX24_WEBHOOK_CODE.

settings: {timezone: Europe/Moscow, phone_region: RU}

models:
  main:
    base_url: {env: OPENAI_BASE_URL, default: "http://127.0.0.1:8091/v1"}
    model: {env: OPENAI_MODEL, default: local}
    api_key: {env: OPENAI_API_KEY, default: ""}

tools:
  bitrix24:
    kind: http
    secrets: {code: {env: BITRIX24_WEBHOOK_CODE}}
    functions:
      create_lead:
        description: Adds a lead.
        method: POST
        url: "https://portal.bitrix24.example/rest/1/{{ secrets.code }}/crm.lead.add.json"
        parameters:
          type: object
          required: [title, phone]
          properties:
            title: {type: string}
            name: {type: string}
            company: {type: string}
            phone: {type: string}
            email: {type: string}
            comments: {type: string}
        body:
          fields:
            TITLE: "{{ args.title }}"
            NAME: "{{ args.name }}"
            COMPANY_TITLE: "{{ args.company }}"
            PHONE: [{VALUE: "{{ args.phone }}", VALUE_TYPE: WORK}]
            EMAIL: [{VALUE: '{{ args.email | default("") }}', VALUE_TYPE: WORK}]
            COMMENTS: "{{ args.comments }}"
            SOURCE_ID: WEB
            ORIGINATOR_ID: beseda
            ORIGIN_ID: "{{ conversation_id }}" # to find the lead if a delivery's outcome is unknown
          params: {REGISTER_SONET_EVENT: Y}
        result: {lead_id: /result}

agents:
  sales:
    model: main
    visibility: public
    greeting: Здравствуйте! Оставьте заявку, и менеджер вам перезвонит.
    prompt: Ты принимаешь заявки на офисную мебель. Отвечай коротко.
    form: {template: lead, closing: "Спасибо, заявка принята.", end_call: true}

hooks:
  new_lead:
    on: conversation.ended
    if: fields.phone and form_status != "abandoned"
    call: create_lead
    with:
      title: 'Заявка: {{ fields.interest | default("без темы") }}'
      name: "{{ fields.name }}"
      company: "{{ fields.company }}"
      phone: "{{ fields.phone }}"
      email: "{{ fields.email }}"
      comments: "{{ transcript }}"
