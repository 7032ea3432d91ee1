name: pizzeria
entryPoint: main.sc
botEngine: v2
language: ru

messages:
  onError:
    defaultMessage: Что-то пошло не так. Попробуйте ещё раз.
