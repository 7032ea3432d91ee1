import { strings } from '../i18n';

export const t = strings({
  channels: ['Messengers', 'Мессенджеры'],
  about: [
    'Bots that your agents answer, and the helpdesk in which your operators work.',
    'Боты, в которых отвечают ваши агенты, и хелпдеск, в котором работают операторы.',
  ],
  none: ['Nothing is connected yet', 'Пока ничего не подключено'],
  noneHint: ['Choose a messenger above and paste its token.', 'Выберите мессенджер выше и вставьте его токен.'],
  platform: ['Platform', 'Платформа'],
  token: ['Token', 'Токен'],
  belongsTo: [(name: string) => `The token belongs to ${name}.`, (name: string) => `Токен принадлежит ${name}.`],
  lastError: ['Last error', 'Последняя ошибка'],
  address: ['Address', 'Адрес'],
  numberId: ['Phone number ID', 'Идентификатор номера'],
  appSecret: ['App secret', 'Секрет приложения'],
  verifyToken: ['Verify token', 'Маркер подтверждения'],
  verifyHint: [
    "After saving, enter it in the Meta app with the webhook's address from the list, and subscribe to messages.",
    'После сохранения укажите его в приложении Meta вместе с адресом вебхука из списка и подпишитесь на messages.',
  ],
  accountId: ['Account ID', 'Номер аккаунта'],
  inboxId: ['Inbox ID', 'Номер источника'],
  onlyAgents: ['Only for these agents', 'Только для этих агентов'],
  mode: ['How messages arrive', 'Как приходят сообщения'],
  automatic: ['By webhook if the server has a public address', 'Вебхуком, если у сервера есть публичный адрес'],
  groups: ['Answer in group chats', 'Отвечать в групповых чатах'],
  askPhone: ["Ask for the user's number under the greeting", 'Предлагать поделиться номером под приветствием'],
  errorMessage: ['What to say when the agent cannot answer', 'Что сказать, если агент не может ответить'],
  proxy: ['Proxy', 'Прокси'],
  active: ['Turned on', 'Включён'],
});

export const platforms = strings({
  telegram: ['Telegram', 'Telegram'],
  max: ['MAX', 'MAX'],
  vk: ['VK', 'ВКонтакте'],
  whatsapp: ['WhatsApp', 'WhatsApp'],
  chatwoot: ['Chatwoot', 'Chatwoot'],
});

export const tokenHints = strings({
  telegram: ['Send /newbot to @BotFather.', 'Отправьте /newbot боту @BotFather.'],
  max: ["From the bot's page on MAX's platform for partners.", 'Со страницы бота на платформе MAX для партнёров.'],
  vk: [
    "The community's access key, with the rights to manage it and to messages, photos and documents.",
    'Ключ доступа сообщества с правами на управление, сообщения, фотографии и документы.',
  ],
  whatsapp: ["A system user's permanent token.", 'Постоянный токен системного пользователя.'],
  chatwoot: [
    "From an administrator's profile. The inbox must be of the type API.",
    'Из профиля администратора. Источник должен иметь тип API.',
  ],
});

export const modes = strings({
  polling: ['Polling', 'Опрос'],
  webhook: ['Webhook', 'Вебхук'],
});

export const states = strings({
  off: ['Off', 'Выключен'],
  starting: ['Connecting', 'Подключается'],
  polling: ['Connected by polling', 'Подключён, опрос'],
  webhook: ['Connected by webhook', 'Подключён, вебхук'],
  failed: ['Not working', 'Не работает'],
});
