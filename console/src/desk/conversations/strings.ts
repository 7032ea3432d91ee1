import { strings } from '../../i18n';

export const t = strings({
  transcribed: ['the text is its transcript', 'текст — его расшифровка'],
  notRead: [(why: string) => `Not read by the agent: ${why}`, (why: string) => `Агент не прочитал: ${why}`],
  about: ['Every chat and call that your agents have had.', 'Все чаты и звонки ваших агентов.'],
  searchHint: ['Words, a phone number or an id', 'Слова, телефон или идентификатор'],
  filters: ['Filters', 'Фильтры'],
  clearFilters: ['Clear', 'Сбросить'],
  from: ['From', 'С даты'],
  to: ['To', 'По дату'],
  channel: ['Channel', 'Канал'],
  form: ['Form', 'Анкета'],
  anyForm: ['Any', 'Любая'],
  customer: ['Customer', 'Клиент'],
  functionCalled: ['Function called', 'Вызванная функция'],
  onlyFailed: ['Only with failures', 'Только со сбоями'],
  hideTests: ['Hide tests', 'Скрыть тестовые'],
  export: ['Export', 'Выгрузить'],
  exportRussian: ['CSV for Russian Excel (semicolons)', 'CSV для русского Excel (точка с запятой)'],
  exportEnglish: ['CSV with commas', 'CSV с запятыми'],
  started: ['Started', 'Начало'],
  lasted: ['Lasted', 'Длительность'],
  message: ['Message', 'Сообщение'],
  guest: ['Guest', 'Гость'],
  test: ['Test', 'Тест'],
  none: ['No conversations yet', 'Разговоров пока нет'],
  noneHint: [
    'They appear here as soon as someone writes to an agent or calls it.',
    'Они появятся здесь, как только кто-нибудь напишет или позвонит агенту.',
  ],
  nothingHint: [
    'Search looks for whole words, in any of their forms. Try fewer words or filters.',
    'Поиск ищет целые слова в любой форме. Попробуйте убрать часть слов или фильтров.',
  ],
  transcript: ['Transcript', 'Переписка'],
  activity: ['Activity', 'Активность'],
  recording: ['Recording', 'Запись'],
  details: ['Details', 'Сведения'],
  fields: ['Collected fields', 'Собранные поля'],
  parameters: ['Call parameters', 'Параметры звонка'],
  phone: ['Phone', 'Телефон'],
  outcome: ['Outcome', 'Итог'],
  id: ['ID', 'ID'],
  yes: ['Yes', 'Да'],
  no: ['No', 'Нет'],
  openInInbox: ['Open in the inbox', 'Открыть во входящих'],
  saveAsTest: ['Save as a test', 'Сохранить как тест'],
  erase: ['Erase', 'Стереть'],
  eraseTitle: ['Erase this conversation?', 'Стереть этот разговор?'],
  eraseText: [
    'Its messages, recording, fields and deliveries are erased for good.',
    'Сообщения, запись, поля и доставки будут стёрты безвозвратно.',
  ],
  erased: ['Erased', 'Разговор стёрт'],
  earlier: ['Show earlier', 'Показать более ранние'],
  noMessages: ['Nobody has said anything yet.', 'Пока никто ничего не сказал.'],
  noActivity: ['No model or function has been called yet.', 'Модель и функции пока не вызывались.'],
  reconnecting: ['The connection is lost. Reconnecting…', 'Связь потеряна. Подключаемся снова…'],
  operator: ['Operator', 'Оператор'],
  interrupted: ['interrupted', 'прервано'],
  called: [(name: string) => `Called ${name}`, (name: string) => `Вызов ${name}`],
  callFailed: [(name: string) => `${name} failed`, (name: string) => `Сбой вызова ${name}`],
  handedTo: [(name: string) => `Handed to ${name}`, (name: string) => `Передано агенту ${name}`],
  joined: [(name: string) => `${name} took over`, (name: string) => `Разговор ведёт ${name}`],
  approved: ['Approved', 'Подтверждено'],
  declined: ['Declined', 'Отклонено'],
  withdrawn: ['The question was withdrawn', 'Вопрос снят'],
  sending: ['Sending', 'Отправка'],
  submissions: ['What was sent', 'Что было отправлено'],
  overdue: ['Kept waiting', 'Долго ждёт'],
  model: ['Model', 'Модель'],
  functions: ['Functions', 'Функции'],
  untilSound: ['From the end of speech to the first sound', 'От конца речи до первого звука'],
  arguments: ['Arguments', 'Аргументы'],
  result: ['Result', 'Результат'],
  error: ['Error', 'Ошибка'],
  running: ['running', 'выполняется'],
  withoutMessage: ['Without a message from the customer', 'Без сообщения клиента'],
  beganWith: ['Began with', 'Начат агентом'],
  projectZone: ['In the project’s time zone.', 'По часовому поясу проекта.'],
});

export const statuses = strings({
  active: ['Active', 'Идёт'],
  ended: ['Ended', 'Завершён'],
});

export const operatorStatuses = strings({
  requested: ['Waiting for an operator', 'Ждёт оператора'],
  active: ['With an operator', 'У оператора'],
});

export const channels = strings({
  chat: ['Chat', 'Чат'],
  browser: ['Voice in a browser', 'Голос в браузере'],
  phone: ['Phone', 'Телефон'],
});

export const stages = strings({
  pause: ['Pause', 'Пауза'],
  recognition: ['Recognition', 'Распознавание'],
  model: ['Model', 'Модель'],
  scenario: ['Scenario', 'Сценарий'],
  tools: ['Functions', 'Функции'],
  synthesis: ['Synthesis', 'Синтез'],
  server: ['Server', 'Сервер'],
});

export const formStatuses = strings({
  complete: ['Complete', 'Заполнена'],
  partial: ['Partial', 'Частично'],
  abandoned: ['No answers', 'Без ответов'],
  none: ['No form', 'Без анкеты'],
});

export const submitStatuses = strings({
  awaiting_approval: ['Waits for approval', 'Ждёт подтверждения'],
  declined: ['Declined by the customer', 'Клиент отказался'],
  cancelled: ['Not sent', 'Не отправлена'],
  failed: ['Refused', 'Не принята'],
  unknown: ['Unknown: check it', 'Надо проверить'],
  succeeded: ['Accepted', 'Принята'],
});

export const notRun = strings({
  declined: ['declined by the customer', 'клиент отказался'],
  cancelled: ['cancelled', 'вызов отменён'],
});

export const endReasons = strings({
  ended_by_user: ['Ended by the customer', 'Завершил клиент'],
  ended_by_api: ['Ended by the company', 'Завершён компанией'],
  ended_by_agent: ['Ended by the agent', 'Завершил агент'],
  ended_by_scenario: ['Ended by the scenario', 'Завершил сценарий'],
  ended_by_operator: ['Ended by an operator', 'Завершил оператор'],
  form_completed: ['Ended with its form', 'Завершён вместе с анкетой'],
  idle_timeout: ['Ended after silence', 'Завершён из-за молчания'],
  too_many_switches: ['Too many handoffs', 'Слишком много передач'],
  caller_hung_up: ['The caller hung up', 'Клиент положил трубку'],
  guest_limit: ['A limit for guests was reached', 'Исчерпан лимит для гостей'],
  line_lost: ['The line was lost', 'Связь оборвалась'],
  busy: ['The number was busy', 'Номер занят'],
  no_answer: ['Nobody answered', 'Никто не ответил'],
  failed: ['The call did not go through', 'Не удалось дозвониться'],
  cancelled: ['The call was cancelled', 'Звонок отменён'],
  server_stopped: ['The server stopped', 'Сервер остановлен'],
  no_input: ['The caller was silent', 'Клиент молчал'],
  max_duration: ['The call reached its time limit', 'Достигнут предел длительности'],
  speech_failed: ['Speech failed', 'Сбой речи'],
  transferred: ['Transferred to a person', 'Переведён на человека'],
});

export const happenings = strings({
  'operator.requested': ['An operator was asked for', 'Запрошен оператор'],
  'operator.overdue': ['Nobody came in time', 'Оператор не ответил вовремя'],
  'operator.left': ['Handed back to the agent', 'Разговор возвращён агенту'],
  'approval.requested': ['Approval was asked for', 'Запрошено подтверждение'],
  'auth.required': ['The customer was asked to sign in', 'Клиента попросили войти'],
  'form.completed': ['The form is complete', 'Анкета заполнена'],
  'callback.scheduled': ['A callback was scheduled', 'Назначен перезвон'],
  'guest_limit.reached': ['Guests reached a daily limit', 'Исчерпан дневной лимит гостей'],
  'tool.unavailable': ['A tool was unavailable', 'Инструмент недоступен'],
  'call.started': ['The call began', 'Звонок начался'],
  'speech.failed': ['Speech failed', 'Сбой речи'],
  'transfer.requested': ['Transferring the call', 'Перевод звонка'],
  'transfer.answered': ['A person answered', 'Человек ответил'],
  'transfer.failed': ['The transfer failed', 'Перевод не удался'],
  'scenario.failed': ['The scenario failed', 'Сбой сценария'],
  error: ['The turn failed', 'Не удалось ответить'],
});
