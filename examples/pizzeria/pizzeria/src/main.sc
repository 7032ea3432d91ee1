require: patterns.sc
    module = sys.zb-common
require: menu.csv
    name = Menu
    var = Menu
require: order.sc

patterns:
    $Pizza = $entity<Menu> || converter = function (node) { return Menu[node._Menu].value; }

theme: /

    state: Start
        q!: $regex</start>
        q!: $hello
        a: Здравствуйте! Это пиццерия «Везувий». Чем помочь?
        buttons:
            "Меню" -> /Menu
            "Заказать" -> /Order/Begin

    state: Menu
        q!: * (меню | что у вас есть) *
        script:
            $temp.names = _.map(Menu, function (row) { return row.value.name; });
        a: У нас есть: {{ $temp.names.join(", ") }}.

    state: Price
        q!: * {(сколько сто* | ~цена | почем) * $Pizza} *
        a: «{{ $parseTree._Pizza.name }}» стоит {{ $parseTree._Pizza.price }} {{ $nlp.conform("рубль", $parseTree._Pizza.price) }}.

    state: Hours
        intent!: /Часы работы
        a: Мы работаем каждый день с 10 до 23.

    state: Lost || noContext = true
        event!: noMatch
        a: Я могу показать меню, назвать цену или принять заказ.
