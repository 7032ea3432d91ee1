# beseda test examples/clinic
agent: reception
tests:
  - name: передаёт запись на приём
    steps:
      - user: Запишите меня на приём, пожалуйста.
        handoff: booking
  - name: отвечает по прайс-листу и по памятке
    steps:
      - user: Сколько стоит УЗИ сердца?
        says: ["3400"]
      - user: А во сколько у вас можно сдать кровь?
        says: ["11"]
  - name: принимает врача и номер карты
    agent: booking
    steps:
      - user: К кардиологу, номер карты 4512.
        fields: {doctor: кардиолог, card: 4512}
