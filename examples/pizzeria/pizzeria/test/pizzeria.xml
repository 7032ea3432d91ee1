<test>
    <test-case id="the menu, by its button">
        <q>/start</q>
        <a state="/Start"/>
        <responseData field="replies[1].buttons">[{text: "Меню"}, {text: "Заказать"}]</responseData>
        <q>Меню</q>
        <a>У нас есть: Маргарита, Пепперони, Четыре сыра.</a>
    </test-case>

    <test-case id="prices agree with their numbers">
        <q>Какая цена у Маргариты?</q>
        <a>«Маргарита» стоит 490 рублей.</a>
        <q>4 сыра сколько стоит</q>
        <a>«Четыре сыра» стоит 642 рубля.</a>
    </test-case>

    <test-case id="an intent, and a message that nothing matches">
        <q>А до скольки вы сегодня работаете?</q>
        <a state="/Hours"/>
        <q>Какая погода?</q>
        <a state="/Lost"/>
    </test-case>

    <test-case id="an order goes to the agent">
        <q>Хочу большую пиццу</q>
        <a state="/Order/Begin"/>
    </test-case>
</test>
