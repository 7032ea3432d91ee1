// The server explains itself in English. These are the reasons that the console's users meet most; others stay as they are.

/** Whole sentences. Each * stands for any text, which is $1, $2 and so on in the Russian. */
const sentences: Record<string, string> = {
  'it is a scan: *': 'это скан без текста; сначала распознайте его (OCR)',
  'it is locked with a password; *': 'файл защищён паролем; сохраните копию без пароля',
  'it is damaged*': 'файл повреждён; сохраните или загрузите его заново',
  'its format is not read; *':
    'этот формат не читается; подойдут PDF, DOCX, XLSX, XLS, ODS, HTML, Markdown, CSV и текст',
  "it is in Word's old format; *": 'это старый формат Word; сохраните файл как DOCX',
  'it is not UTF-8; save it as UTF-8, or set the encoding, such as *':
    'файл не в UTF-8; сохраните его в UTF-8 или укажите кодировку, например $1',
  'the site answered HTTP *': 'сайт ответил HTTP $1',
  'the sheet * is hidden, and is left out': 'лист $1 скрыт и пропущен',
  'the hidden columns of * are left out': 'скрытые столбцы листа $1 пропущены',
  'a formula in row * of * has no saved value; *':
    'у формулы в строке $1 листа $2 нет сохранённого значения; откройте файл в Excel и сохраните его',
  'these pages are pictures, and are left out: *': 'эти страницы — картинки, они пропущены: $1',
  'search is by words alone, *': 'поиск идёт только по словам: модель эмбеддингов не установлена',
  'must not be empty': 'не может быть пустым',
  'the file is empty': 'файл пуст',
  'the file is larger than * MB': 'файл больше $1 МБ',
  'it is damaged': 'файл повреждён',
  'it was not read in time': 'файл не удалось прочитать вовремя',
  'no words were heard in it': 'в записи не слышно слов',
  'speech recognition failed': 'речь не удалось распознать',
  'the project has no speech service to transcribe it': 'в проекте нет сервиса распознавания речи',
  'is not allowed': 'здесь недопустимо',
  '"*" is required along with "*"': 'вместе с «$2» нужно указать «$1»',
  '"*" is required': 'нужно указать «$1»',
  'unknown key "*"; the keys here are: *': 'неизвестный ключ «$1»; допустимы: $2',
  'unknown key "*"': 'неизвестный ключ «$1»',
  'must be at most * characters long': 'символов должно быть не больше $1',
  'must be at least *': 'должно быть не меньше $1',
  'must be at most *': 'должно быть не больше $1',
  'must be greater than *': 'должно быть больше $1',
  'must be less than *': 'должно быть меньше $1',
  'must not be less than min': 'не может быть меньше минимума',
  'must be one of *': 'допустимые значения: $1',
  'must have at least * characters, and has *': 'символов должно быть не меньше $1, а их $2',
  'must have at most * characters, and has *': 'символов должно быть не больше $1, а их $2',
  'must have at least * *, and has *': 'элементов должно быть не меньше $1, а их $3',
  'must have at most * *, and has *': 'элементов должно быть не больше $1, а их $3',
  'must not hold * twice': '$1 встречается дважды',
  'must match the pattern ^[A-Z]{2}$': 'нужны две заглавные латинские буквы, например RU',
  'must match the pattern ^[A-Za-z_][A-Za-z0-9_]*': 'допустимы латиница, цифры и «_», но не цифра в начале',
  'must match the pattern *': 'должно подходить под шаблон $1',
  'must be a string, not *': 'нужна строка',
  'must be an integer, not *': 'нужно целое число',
  'must be a number, not *': 'нужно число',
  'must be a boolean, not *': 'нужно true или false',
  'must be an array, not *': 'нужен список',
  'must be an object, not *': 'нужен объект',
  'must be a real date, written as *': 'нужна существующая дата вида $1',
  'must be an email address': 'нужен адрес электронной почты',
  'must be a JSON pointer, such as *': 'нужен указатель JSON, например $1',
  'must be a length of time *': 'нужна длительность с единицей: 500ms, 10s, 5m, 2h или 3d',
  'must be the IANA name of a time zone, such as *': 'нужно название часового пояса, например $1',
  'must be a real phone number with its area code, *': 'нужен настоящий номер с кодом города, без добавочного',
  'must be a real phone number that starts with + *': 'нужен настоящий номер, начиная с + и кода страны',
  'must be an IP address, not a name': 'нужен IP-адрес, а не имя',

  'there is no model "*"; add it under *': 'модели «$1» нет; сначала добавьте её',
  'there is no tool "*"; add it under *': 'инструмента «$1» нет; сначала добавьте его',
  'there is no file "*"; upload it first': 'файла «$1» нет; сначала загрузите его',
  'there is no * "*"': 'не найдено: «$2»',
  'there is no such conversation': 'такого разговора нет',
  'the * "*" has faults; mend it first': 'в «$2» есть ошибки; сначала исправьте их',
  '"*" is unknown here; use one of: *': 'имя «$1» здесь неизвестно; доступны: $2',
  '"*" is unknown here': 'имя «$1» здесь неизвестно',
  '"*" has no closing }}; *': 'у «$1» нет закрывающих }}',
  'write == to compare': 'для сравнения пишите ==',
  'the closing quote is missing': 'нет закрывающей кавычки',
  'expected * before "*"': 'ошибка в выражении перед «$2»',

  'another field has this name': 'это имя уже занято другим полем',
  'an enum needs its values': 'перечислите допустимые значения',
  'a form needs fields, or a template': 'добавьте в анкету хотя бы одно поле',
  'phone numbers must start with +, until you set *':
    'пока в настройках не указана страна, номера принимаются только с +',
  'it reads *, which no form has': 'здесь используется $1, но такого поля нет ни в одной анкете',
  'an agent may have only one route to a listener, and has one to "*"':
    'у агента может быть только один маршрут к слушателю, и он уже есть: «$1»',
  'two routes or built-ins would both be *; join them into one': 'два маршрута получат одно имя $1; объедините их',
  'the tools * and * both have a function *; give one of them a prefix':
    'функция $3 есть и в $1, и в $2; задайте одному из инструментов префикс',

  'add a description: the model chooses functions by it': 'добавьте описание: по нему модель выбирает функцию',
  'models refuse the name "*"; use up to * Latin *':
    'модели не примут имя «$1»; нужны латиница, цифры, «_» и «-», до $2',
  'not a valid address (*); write it in full, as in *': 'неверный адрес; укажите его полностью, например $2',
  'the address must start with http:// or https://': 'адрес должен начинаться с http:// или https://',
  'the address cannot hold a user name or password; *': 'логин и пароль указываются в авторизации, а не в адресе',
  'a GET has no body; *': 'у запроса GET не бывает тела; выберите POST',
  'here it would be stored in the clear; *': 'здесь секрет хранился бы открыто; перенесите его в авторизацию',
  'auth of type * needs "*"': 'для этого типа авторизации нужно заполнить «$2»',
  '* is not offered here: it needs a customer_id, *': 'для $1 нужен ID клиента, токен пользователя или другое значение',
  'the document names no absolute server; *': 'в схеме нет блока servers с полным адресом; укажите адрес API',
  'this is no OpenAPI document: *': 'это не схема OpenAPI: в ней нет ни «openapi», ни «swagger»',
  'the document has no operations under its paths': 'в схеме нет ни одной операции',
  'this is a web page or XML; *': 'это веб-страница или XML; нужна сама схема в JSON или YAML, например /openapi.json',
  'must be only a name or an IP address, *': 'нужно только имя или IP-адрес; для порта и базы есть свои поля',
  'the query is empty; write a SELECT': 'запрос пуст; напишите SELECT',
  'a function is one read-only statement; *': 'допустим один запрос на чтение; уберите всё после «;»',
  '@* is not declared; *': 'параметр @$1 не объявлен; добавьте его в параметры',
  'it is not a DuckDB or Parquet file; *': 'это не файл DuckDB или Parquet; имя файла CSV должно кончаться на .csv',
  'must be whsec_ and at least * bytes in Base64; *': 'нужно whsec_ и не меньше $1 байт в Base64',

  'DNS failed for *: *': 'не удалось найти $1; проверьте адрес и DNS ($2)',
  'cannot connect to *: *': 'нет соединения с $1; проверьте адрес и межсетевой экран ($2)',
  'timed out connecting to *': 'не дождались соединения с $1; проверьте адрес и межсетевой экран',
  'timed out after * ms waiting for *': 'нет ответа от $2 за $1 мс',
  'TLS failed with *: *; for a private authority, set ca_file':
    'сертификат $1 не принят ($2); если его выдал частный центр, укажите доверенные сертификаты',

  'must be an e-mail address, or a name without spaces': 'нужен адрес почты или имя без пробелов',
  'somebody has this login already': 'этот логин уже занят',
  'this is the last owner; make another one first': 'это последний владелец; сначала назначьте другого',
  'a workspace has this id already': 'этот идентификатор уже занят',
  'the session has ended; sign in again': 'сеанс завершён; войдите снова',
  'it is being attempted; wait for the result': 'отправка уже идёт; дождитесь результата',

  'there are no hours "*"; add them under settings.hours':
    'расписания «$1» нет; добавьте его в настройках, в «Часах работы»',
  'write days, then times, as in *': 'укажите дни, затем время, например Mon-Fri 09:00-18:00 или Sat,Sun 10:00-13:00',
  'expected * at the end': 'выражение оборвано',
  'no tool has a function "*"; add it under *': 'функции «$1» нет ни в одном инструменте',
  'no tool has a function "*"': 'функции «$1» нет ни в одном инструменте',
  '* has no such parameter': 'у функции $1 нет такого параметра',
  '* requires "*"; add it here': 'функции $1 нужен аргумент «$2»; добавьте его',
  'the tools * and * both have a function *; write *': 'функция $3 есть и в $1, и в $2; напишите $4',
  'it is used by the agent "*"; change that first': 'используется агентом «$1»; сначала измените его',
  'it is used by the draft "*"; change that first': 'используется в черновике агента «$1»; сначала измените его',
  'it is used by the scenario "*"; change that first': 'используется сценарием «$1»; сначала измените его',
  'it is used by the tool "*"; change that first': 'используется инструментом «$1»; сначала измените его',
  'it is used by the * "*"; change that first': 'используется в «$2»; сначала измените там',
  'the first try is still running; *': 'первая попытка ещё выполняется; повторите чуть позже',
  'the server stopped during the first try; *':
    'сервер остановился во время первой попытки; проверьте, сработала ли она',
  'somebody has changed it since you read it; *': 'это уже изменил кто-то другой; обновите страницу',
  'the agent "*" is not active': 'агент «$1» выключен',
  'the conversation has ended; start a new one': 'разговор завершён; начните новый',

  'must be a time within a year, *': 'нужно время в пределах года',
  'must be from * to *': 'допустимо от $1 до $2',
  'is * number, which the trunk "*" needs in its allowed_prefixes':
    'такие номера нужно добавить в разрешённые префиксы транка «$2»',
  'is not within the allowed_prefixes of the trunk "*"': 'номер не входит в разрешённые префиксы транка «$1»',
  'is not an ordinary number in *, and the trunk "*" has no *':
    'это не обычный номер страны $1; добавьте его в разрешённые префиксы транка «$2»',
  'the project has no trunk to call through': 'нет транка, через который можно позвонить',
  'must be a name or an address, with a port if need be, *':
    'нужно имя или адрес, при необходимости с портом, например sip.example:5060, без «sip:»',
  'is another spelling of a number that is listed already': 'этот номер уже есть в списке, в другой записи',
  '"*" has no voice, so calls to * are refused': 'у «$1» нет голоса, поэтому звонки на $2 не принимаются',
  '"*" cannot speak; *': 'у «$1» нет голоса; включите его на вкладке «Модель и голос»',
  'register and password need a user': 'для регистрации и пароля нужен логин',
  "SRTP's keys travel in SIP, *": 'ключи SRTP передаются по SIP, поэтому выберите транспорт TLS',
  'allowed_prefixes without a plus *':
    'префиксы без плюса подходят только коротким номерам; для остальных пишите +7495',
  'the host has not answered in *': 'хост не ответил за $1',
  'this server was started without --sip': 'сервер запущен без параметра --sip',
  'it does not answer': 'хост не отвечает',
  'the TLS handshake failed': 'не удалось установить соединение TLS',
  'its certificate is refused (*); see ca_file': 'сертификат не принят ($1); укажите доверенные сертификаты',
  'a call had no RTP for 2 minutes; *':
    'в звонке две минуты не было звука; проверьте межсетевой экран, --rtp-ports и внешний адрес',

  'password authentication failed for user "*"': 'неверный пароль или пользователь «$1»',
  'Access denied for user * (using password: *)': 'неверный пароль или пользователь $1',
  'database "*" does not exist': 'базы «$1» нет',
  'relation "*" does not exist': 'таблицы «$1» нет',
  'column "*" does not exist': 'столбца «$1» нет',
  'syntax error at or near "*"': 'ошибка синтаксиса около «$1»',
  'no answer in time; check the host, *': 'нет ответа; проверьте хост, порт, тип базы и межсетевой экран',
  'write a parameter as @name, not as *': 'пишите параметр как @имя, а не $1',
  'the tool is read-only: its SQL must be *': 'инструмент только читает; нужен запрос SELECT',
  'timed out: the database did not answer in time': 'база не ответила вовремя',

  'line * is not UTF-8; * "encoding: *"': 'строка $1 не в UTF-8; похоже, это кодировка $3',
  'it is neither UTF-8 nor *, at byte *; *': 'файл не в UTF-8 и не в $1; укажите верную кодировку',
  'the encoding * is unknown; *': 'кодировка $1 неизвестна; укажите, например, windows-1251',
  'line * holds a NUL byte, *': 'в строке $1 нулевой байт, это не текст; сохраните файл как CSV в UTF-8',
  '"*" is unlike the * around it; *':
    '«$1» не похоже на остальные значения; исправьте его, считайте пустым или оставьте столбец текстом',
  '* may be a fraction or thousands; *': '$1 может быть и дробью, и тысячами; выберите вид в поле «Дроби»',
  '* may have the day or the month first; *': 'в $1 первым может быть и день, и месяц; выберите вид в поле «Даты»',
  '* may be a date with a short year; *':
    '$1 похоже на дату с коротким годом; выберите вид в поле «Даты» или оставьте столбец текстом',
  '* may be a code, whose last zero counts; *':
    '$1 может быть кодом; оставьте столбец текстом или выберите вид в поле «Дроби»',
  'line * (*) looks like data, not like *':
    'строка $1 ($2) похожа на данные; укажите строку заголовков, или 0, если её нет',
  'line * (*) may be a total of other rows, *':
    'строка $1 ($2) похожа на итог других строк; удалите её или заполните пустые ячейки',
  'line * (*) seems to start another table; *':
    'со строки $1 ($2), похоже, начинается другая таблица; сохраните её отдельным файлом',
  'line * has a quote that is never closed': 'в строке $1 не закрыта кавычка',
  'the file is not UTF-8 text; *': 'файл не в UTF-8; пересохраните его в этой кодировке',
  '"entryPoint" must name a file in src/, *': 'в entryPoint нужно имя файла из src/, например main.sc',

  'expected "tag: value", not "*"; *': 'ожидается «тег: значение», а не «$1»; проверьте двоеточие и отступ',
  'the tag "*" is not supported': 'тег «$1» не поддерживается',
  '* needs the parameter "*"': 'для $1 нужен параметр «$2»',
  '"*" must stand inside a theme; *': '«$1» должно стоять внутри theme; проверьте отступ',
  '"*" must stand inside a state': '«$1» должно стоять внутри state',
  'the state "*" is declared twice': 'состояние «$1» объявлено дважды',
  'the scenario "*" has no state *': 'в сценарии «$1» нет состояния $2',
  'the pattern lacks a closing *': 'в паттерне не хватает закрывающей $1',
  'the pattern has a * that closes nothing': 'в паттерне лишняя $1',
  'the pattern is empty': 'паттерн пуст',
  'the pattern * is not defined': 'паттерн $1 не определён',
  'not a valid regular expression: *': 'неверное регулярное выражение: $1',
  'there is no dictionary *; require *': 'справочника $1 нет; подключите файл .csv с таким именем через require',
  'switchTo names "*", which is no agent or scenario; *':
    'switchTo ведёт к «$1», но такого агента или сценария нет; добавьте псевдоним',
  'an agent has the same name; *': 'так же называется агент; переименуйте одного из них',
  'column "*" is text, since line * has "*" among its *':
    'столбец «$1» прочитан как текст, потому что в строке $2 стоит «$3»',
  'there is no file *': 'файла $1 нет',
};

const beginnings: Record<string, string> = {
  'in {{*}}': 'в {{$1}}',
  'this would break *': 'это сломает $1',
  'line *, column "*"': 'строка $1, столбец «$2»',
  'cannot connect to the database at *, port *': 'не удалось подключиться к базе $1, порт $2',
  'the database refused the query': 'база отклонила запрос',
  'the connection to the database was lost': 'соединение с базой потеряно',
  'the queries were saved unchecked': 'запросы сохранены без проверки',
};

/** Advice that ends a sentence, which may be a provider's own. */
const endings: Record<string, string> = {
  'did you mean "*"?': 'может быть, «$1»?',
  'check api_key': 'проверьте ключ API',
  'check base_url and model': 'проверьте адрес и название модели',
  "the account's quota or balance is used up": 'исчерпана квота или баланс',
};

function compile(phrases: Record<string, string>, before: string, after: string): [RegExp, string][] {
  return Object.entries(phrases).map(([english, russian]) => {
    const pattern = english
      .replace(/[$()+.?[\\\]^{|}]/g, '\\$&')
      .replace(/^\*/, '(\\S{1,200})')
      .replaceAll('*', '(.{1,500}?)');
    return [new RegExp(`(?<=${before})${pattern}(?=${after})`, 'gm'), russian];
  });
}

// Several reasons may be joined, each after its pointer: "/id: must be…; /date: must be…".
const rules = [
  ...compile(beginnings, '^|: ', ': '),
  ...compile(sentences, '^|: +', '$|; /|; did you mean '),
  ...compile(endings, '; ', '$|; /'),
];

export function toRussian(message: string): string {
  const text = rules.reduce((text, [pattern, russian]) => text.replace(pattern, russian), message);
  return text.replace(/^[а-я]/gm, (letter) => letter.toUpperCase());
}
