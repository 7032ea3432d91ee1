# A restaurant's line: a receptionist, an agent that books tables with a form, and one for complaints.
#   python3 examples/restaurant/backend.py &
#   build/beseda chat examples/restaurant reception

settings:
  timezone: Europe/Moscow
  phone_region: RU
  hours: {manager: ["Mon-Sun 11:00-23:00"]}

models:
  main:
    base_url: {env: OPENAI_BASE_URL, default: "http://127.0.0.1:8091/v1"}
    model: {env: OPENAI_MODEL, default: local}
    api_key: {env: OPENAI_API_KEY, default: ""}

tools:
  tables:
    kind: http
    functions:
      find_guest:
        description: Finds a regular guest by their phone number.
        url: http://127.0.0.1:8092/guests
        parameters: {type: object, properties: {phone_number: {type: string}}, required: [phone_number]}
      book_table:
        description: Books a table.
        method: POST
        url: http://127.0.0.1:8092/bookings
        parameters:
          type: object
          required: [date, time, guests, name, phone]
          properties:
            date: {type: string}
            time: {type: string}
            guests: {type: integer}
            hall: {type: string}
            name: {type: string}
            phone: {type: string}
  menu:
    kind: http
    functions:
      get_menu:
        description: The dishes, with their prices in roubles.
        url: http://127.0.0.1:8092/menu

agents:
  reception:
    model: main
    visibility: public
    before_start: find_guest
    greeting: Hello, {{ call_parameters.name | default("and welcome") }}! This is the Birch restaurant. How can I help?
    prompt: You are the receptionist of the Birch restaurant, open from noon to 23:00. Answer briefly, in the guest's language.
    tools: [menu]
    builtins:
      end_call: {}
    handoffs:
      - {to: booking, when: the guest wants to book a table, say: One moment.}
      - {to: support, when: the guest has a complaint or has lost something}

  booking:
    model: main
    prompt: You book tables at the Birch restaurant. Answer briefly, in the guest's language.
    handoffs:
      - {to: reception, when: the guest no longer wants to book}
    form:
      fields:
        - {name: date, type: date, question: Which day, required: true, min: today, max: today+60}
        - {name: time, type: time, question: What time, required: true, min: "12:00", max: "22:00"}
        - {name: guests, type: integer, question: How many people, required: true, min: 1, max: 12}
        - {name: hall, type: enum, values: [main, terrace], question: Which hall, required: true, skip_if: guests > 8}
        - {name: name, question: The name to book under, required: true, from: call_parameters.name}
        - {name: phone, type: phone, question: A contact number, required: true, from: phone_number}
      submit: {call: book_table}
      closing: Your booking is number {{ result.number }}, for {{ fields.date }} at {{ fields.time }}. See you soon!
      end_call: true

  support:
    model: main
    prompt: You hear out the Birch restaurant's guests when something has gone wrong. Promise no refunds.
    builtins:
      transfer_to_human: {if: hours.manager, guidance: When the guest asks for the manager or for money back.}
      schedule_callback: {hours: manager, guidance: When the guest cannot wait for the manager.}
      end_call: {}
    handoffs:
      - {to: reception, when: the guest's problem is settled and they want something else}
