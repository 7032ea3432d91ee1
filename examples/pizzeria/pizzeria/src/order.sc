theme: /Order

    state: Begin
        q!: * (закаж* | заказ* | ~хотеть * ~пицца) *
        a: Передаю заказ помощнику.
        script:
            $agentPlatform.switchTo("1000001-pizza_order", { menu: _.pluck(Menu, "value") });

    # The agent comes back here, and its answers are in $request.data.
    state: Confirmed
        script:
            $session.order = $request.data;
        a: Ваш заказ: {{ $request.data.type }}, {{ $request.data.size }}.
        InputPhoneNumber:
            prompt = На какой номер позвонить курьеру?
            failureMessage = ["Не похоже на номер телефона. Напишите его ещё раз."]
            varName = phone
            then = ../Done

    state: Done
        a: Готово! Курьер позвонит на {{ $session.phone }}.
        timeout: ../Feedback || interval = "1 hour"

    state: Feedback
        a: Понравилась ли вам {{ $session.order.type }}?
        EndSession:
