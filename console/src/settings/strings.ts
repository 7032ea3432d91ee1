import { strings } from '../i18n';

export const t = strings({
  settings: ['Settings', 'Настройки'],
  about: ['What applies to every agent.', 'То, что действует для всех агентов.'],
  place: ['Time and place', 'Время и место'],
  timezone: ['Time zone', 'Часовой пояс'],
  timezoneHint: ['Agents tell the date and time by it.', 'По нему агенты определяют дату и время.'],
  region: ['Country of phone numbers', 'Страна телефонных номеров'],
  regionHint: ['For numbers given without a “+”.', 'Для номеров, названных без «+».'],
  hours: ['Opening hours', 'Часы работы'],
  hoursHint: [
    'Spans such as Mon-Fri 09:00-18:00, each ended with Enter. A condition reads them as hours.NAME.',
    'Интервалы вида Mon-Fri 09:00-18:00, после каждого — Enter. В условиях они доступны как hours.ИМЯ.',
  ],
  addHours: ['Add opening hours', 'Добавить часы работы'],
  conversations: ['Conversations', 'Разговоры'],
  idle: ['End after silence of', 'Завершать после молчания'],
  idleHint: ['Such as 30m or 2h. Then the hooks fire.', 'Например, 30m или 2h. После этого срабатывают вебхуки.'],
  delayMessage: ['If no operator comes in that time, say', 'Если оператор за это время не ответил, сказать'],
  delayMessageHint: [
    'Such a chat does not end: it stays in the inbox. By default the customer gets an apology.',
    'Такой чат не завершается, а остаётся во входящих. По умолчанию клиент получает извинение.',
  ],
  tokenLifetime: ['A conversation’s token lasts', 'Срок токена разговора'],
  retention: ['Keeping data', 'Хранение данных'],
  retentionHint: [
    'Such as 90d. What is older is erased for good.',
    'Например, 90d. Всё, что старше, стирается безвозвратно.',
  ],
  keepConversations: ['Keep ended conversations for', 'Хранить завершённые разговоры'],
  keepVersions: ['Keep replaced versions for', 'Хранить прежние версии'],
  forever: ['No limit', 'Бессрочно'],
  guests: ['Limits for guests', 'Ограничения для гостей'],
  guestsHint: [
    'What one address may do, and how much may be sent at once.',
    'Сколько разрешено с одного адреса и сколько можно отправить за раз.',
  ],
  newConversations: ['New conversations a minute', 'Новых разговоров в минуту'],
  messages: ['Messages a minute', 'Сообщений в минуту'],
  otherRequests: ['Other requests a minute', 'Других запросов в минуту'],
  openRequests: ['Requests open at once', 'Одновременных запросов'],
  messageLength: ['Characters in a message', 'Символов в сообщении'],
  parameterBytes: ['Bytes of parameters', 'Байт в параметрах'],
  daily: ['Daily limits for guests', 'Дневные лимиты для гостей'],
  dailyHint: [
    'Past a limit, guests are refused until midnight. If they all seem to have one address, add your proxy under Network.',
    'Когда лимит исчерпан, гости получают отказ до полуночи. Если у всех гостей один адрес, укажите свой прокси в разделе «Сеть».',
  ],
  inAll: [(what: string) => `${what}: all guests`, (what: string) => `${what}: все гости`],
  perAddress: [(what: string) => `${what}: one address`, (what: string) => `${what}: с одного адреса`],
  usedToday: ['Used by guests today', 'Израсходовано гостями сегодня'],
  resets: [(time: string) => `The count starts again on ${time}.`, (time: string) => `Счёт начнётся заново ${time}.`],
  outOf: [(used: string, most: string) => `${used} of ${most}`, (used: string, most: string) => `${used} из ${most}`],
  heaviest: ['Heaviest addresses', 'Самые активные адреса'],
  earlierDays: ['Earlier days', 'Прошлые дни'],
  allReached: [
    (time: string) => `Guests have reached a daily limit. All of them are refused until ${time}.`,
    (time: string) => `Дневной лимит для гостей исчерпан. Все гости получают отказ до ${time}.`,
  ],
  addressesReached: [
    (list: string, time: string) => `Guests at ${list} have reached a daily limit, and are refused until ${time}.`,
    (list: string, time: string) => `Гости с адресов ${list} исчерпали дневной лимит и получают отказ до ${time}.`,
  ],
  seeLimits: ['See the limits', 'Посмотреть лимиты'],
  diskNearlyFull: [
    'The server’s disk is nearly full, so guests are refused. Erase old conversations or free some space.',
    'Диск сервера почти заполнен, поэтому гости получают отказ. Сотрите старые разговоры или освободите место.',
  ],
  diskFull: [
    'The server’s disk is full, so all new messages and calls are refused. Erase old conversations or free some space.',
    'Диск сервера заполнен, поэтому новые сообщения и звонки не принимаются. Сотрите старые разговоры или освободите место.',
  ],
  network: ['Network', 'Сеть'],
  allowedNetworks: ['Allowed private networks', 'Разрешённые внутренние сети'],
  allowedNetworksHint: [
    'Where a redirect or a script may lead, besides public addresses.',
    'Куда, кроме публичных адресов, могут вести перенаправления и скрипты.',
  ],
  proxies: ['Trusted proxies', 'Доверенные прокси'],
  proxiesHint: ['Their X-Forwarded-For names the guest.', 'Их заголовок X-Forwarded-For считается адресом гостя.'],
  thatIs: [(span: string) => `That is ${span}.`, (span: string) => `Это ${span}.`],
  eraseOlder: ['Erase what is older?', 'Стереть всё, что старше?'],
  saveAndErase: ['Save and erase', 'Сохранить и стереть'],
  conversationsGo: [
    (span: string, count: string) =>
      `Each conversation will be erased for good ${span} after it ends. To be erased now: ${count}.`,
    (span: string, count: string) =>
      `Срок хранения завершённых разговоров — ${span}, затем они стираются безвозвратно. Будет стёрто сейчас: ${count}.`,
  ],
  versionsGo: [
    (span: string) => `Each replaced version will be erased after ${span}.`,
    (span: string) => `Срок хранения прежних версий — ${span}.`,
  ],
});

export const measureNames = strings({
  tokens: ['Tokens', 'Токены'],
  megabytes: ['Megabytes stored', 'Мегабайты данных'],
  voice_minutes: ['Minutes of voice', 'Минуты голосом'],
  file_megabytes: ['Megabytes of files', 'Мегабайты файлов'],
});
