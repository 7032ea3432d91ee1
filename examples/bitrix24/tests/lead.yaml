# beseda test examples/bitrix24
agent: sales
tests:
  - name: принимает заявку
    steps:
      - user: Меня зовут Анна, мой телефон 8 916 123-45-67. Нужны офисные кресла.
        fields: {name: Анна, phone: "+79161234567"}
