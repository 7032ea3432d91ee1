import { strings } from '../../i18n';

export const t = strings({
  about: [
    'Conversations that need a person. Take one over, reply, and hand it back to the agent.',
    'Разговоры, где нужен человек. Подключитесь, ответьте и верните разговор агенту.',
  ],
  requested: ['Waiting', 'Ожидают'],
  active: ['With operators', 'У операторов'],
  quiet: ['Nobody is waiting', 'Никто не ждёт'],
  quietHint: [
    'When an agent asks for a person, the conversation appears here by itself.',
    'Когда агент позовёт человека, разговор сам появится здесь.',
  ],
  choose: ['Choose a conversation', 'Выберите разговор'],
  takeOver: ['Take over', 'Подключиться'],
  takeOverHint: ['The agent stays silent while you talk.', 'Пока говорите вы, агент молчит.'],
  handBack: ['Hand back', 'Вернуть агенту'],
  handedBack: ['Handed back to the agent', 'Разговор возвращён агенту'],
  end: ['End', 'Завершить'],
  endTitle: ['End this conversation?', 'Завершить этот разговор?'],
  endText: ['The customer will have to start a new one.', 'Клиенту придётся начать новый.'],
  heldBy: [(name: string) => `${name} is talking to this customer.`, (name: string) => `С клиентом говорит ${name}.`],
  takeFromTitle: [(name: string) => `Take it from ${name}?`, (name: string) => `Забрать разговор? Его ведёт ${name}.`],
  reply: ['Reply', 'Ответ'],
  replyHint: ['Enter sends, Shift+Enter starts a line', 'Enter — отправить, Shift+Enter — новая строка'],
  attach: ['Attach a file', 'Прикрепить файл'],
  detach: [(name: string) => `Remove ${name}`, (name: string) => `Убрать ${name}`],
  send: ['Send', 'Отправить'],
  card: ['Open its card', 'Открыть карточку'],
  queue: ['Queue', 'Очередь'],
  back: ['Back to the queue', 'К очереди'],
  hasEnded: ['This conversation has ended.', 'Разговор завершён.'],
});
