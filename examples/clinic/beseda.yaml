# A clinic's phone line: it answers from the timetable, the price list and the FAQ, books a free slot, reaches the
# front desk, and calls to remind.
# Each booking is posted to CRM_URL as a lead; examples/bitrix24 and examples/amocrm have the requests of those two.
#   scripts/local_speech/whisper.sh 8093 & scripts/local_speech/espeak.py 8094 & python3 examples/clinic/backend.py &
#   build/beseda serve --project examples/clinic --sip 127.0.0.1:5060
# Then dial sip:+74951112233@127.0.0.1 from a softphone on this machine. docs/telephone.md shows a carrier's trunk.

settings:
  timezone: Europe/Moscow
  phone_region: RU
  hours: {desk: ["Mon-Fri 08:00-20:00", "Sat 09:00-15:00"]}

models:
  main:
    base_url: {env: OPENAI_BASE_URL, default: "http://127.0.0.1:8091/v1"}
    model: {env: OPENAI_MODEL, default: local}
    api_key: {env: OPENAI_API_KEY, default: ""}

speech:
  ears: {base_url: {env: STT_BASE_URL, default: "http://127.0.0.1:8093/v1"}, model: whisper}
  mouth: {base_url: {env: TTS_BASE_URL, default: "http://127.0.0.1:8094/v1"}, model: espeak-ng, voice: auto}

trunks:
  main:
    host: {env: SIP_HOST, default: "127.0.0.1:5062"}
    numbers: {"+74951112233": reception}

tools:
  doctors: {kind: duckdb, file: doctors.csv, about: "Врачи клиники: специальность, дни приёма и цена в рублях."}
  faq: {kind: knowledge, files: [documents/], about: Цены на анализы и обследования и правила клиники.}
  timetable:
    kind: http
    functions:
      free_times:
        description: Lists a doctor's free times on a day.
        url: &visits {env: TIMETABLE_URL, default: "http://127.0.0.1:8096/visits"}
        parameters: {type: object, properties: {doctor: {type: string}, date: {type: string}}}
      book_visit:
        description: Books a visit.
        method: POST
        url: *visits
        parameters: {type: object}
        set: {visit: result.id}
      move_visit:
        description: Moves a visit.
        method: PUT
        url: *visits
        parameters: {type: object}
        bind: {id: variables.visit}
      cancel_visit:
        description: Cancels a visit.
        method: DELETE
        url: *visits
        bind: {id: variables.visit}
        confirm: Отменить запись?
  crm:
    kind: http
    functions:
      create_lead:
        description: Adds a lead.
        method: POST
        url: {env: CRM_URL, default: "https://crm.example/leads"}
        parameters:
          type: object
          properties: {title: {type: string}, phone: {type: string}, card: {type: integer}, notes: {type: string}}

hooks:
  new_lead:
    on: form.completed
    call: create_lead
    with:
      title: "Запись: {{ fields.doctor }}, {{ fields.date }} {{ fields.time }}"
      phone: "{{ fields.phone }}"
      card: "{{ fields.card }}"
      notes: "{{ transcript }}"

agents:
  reception:
    model: main
    voice: &voice {stt: ears, tts: mouth, language: ru, filler: Одну секунду.}
    greeting: Клиника «Липа», здравствуйте! Чем могу помочь?
    prompt: >-
      Ты администратор клиники «Липа». Не ставь диагнозов и не советуй лекарств. Если есть угроза жизни, сразу скажи
      положить трубку и позвонить 112.
    tools: [doctors, faq]
    builtins:
      transfer_to_human: {to: "201", if: hours.desk, say: Соединяю с регистратурой., timeout: 20s}
      schedule_callback: {hours: desk, dial: false, guidance: Когда регистратура закрыта или не отвечает.}
      end_call: {}
    handoffs: &to_booking
      - {to: booking, when: звонящий хочет записаться на приём или перенести его}

  booking:
    model: main
    voice: *voice
    prompt: Ты записываешь на приём в клинику «Липа». Номер карты предложи набрать на телефоне и нажать решётку.
    form:
      fields:
        - {name: doctor, type: enum, values: [терапевт, лор, кардиолог], question: К какому врачу, required: true}
        - {name: date, type: date, question: На какой день, required: true, min: today, max: today+60}
        - {name: time, type: time, question: На какое время, required: true, choices: {call: free_times}}
        - {name: card, type: integer, question: "Номер карты пациента, или 0, если её нет", required: true, min: 0}
        - {name: phone, type: phone, question: Телефон для связи, required: true, from: phone_number}
      confirm: '{{ fields.doctor }}, {{ fields.date | date("d MMMM") }} в {{ fields.time | time }}. Всё верно?'
      submit: {call: book_visit}
      closing: Вы записаны. Что-нибудь ещё?
      change: {call: move_visit, closing: Запись перенесена.}
      cancel: {call: cancel_visit, closing: Запись отменена.}
    builtins:
      end_call: {}

  # POST /v1/calls {"agent": "reminder", "to": "…", "call_parameters": {"time": "10:30"}, "hours": "desk"}
  reminder:
    model: main
    voice: *voice
    greeting: Здравствуйте, это клиника «Липа». Ждём вас завтра в {{ call_parameters.time }}. Вы придёте?
    prompt: Ты напоминаешь о приёме. Трубку мог взять другой человек, поэтому не называй врача и причину визита.
    builtins:
      end_call: {}
    handoffs: *to_booking
