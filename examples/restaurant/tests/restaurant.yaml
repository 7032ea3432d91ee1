# beseda test examples/restaurant
agent: reception
mocks:
  find_guest: {}
  get_menu: [{dish: borscht, price: 450}, {dish: pelmeni, price: 520}]
  book_table: {number: 17}
tests:
  - name: answers from the menu
    steps:
      - user: How much is the borscht on your menu?
        calls: {get_menu: {}}
        says: "450"
  - name: hands a booking over
    steps:
      - user: I want to book a table.
        handoff: booking
  - name: takes several answers at once
    agent: booking
    steps:
      - user: A table for 4 people at 19:00, please.
        fields: {guests: 4, time: "19:00"}
        not_calls: [book_table]
