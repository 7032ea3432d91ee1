import { plural, strings } from '../../i18n';

export const t = strings({
  about: [
    'Bots written in JAICP’s language. They hold conversations as agents do, and can hand one to an agent.',
    'Боты на языке JAICP. Ведут разговоры наравне с агентами и могут передать разговор агенту.',
  ],
  newScenario: ['New scenario', 'Новый сценарий'],
  none: ['No scenarios yet', 'Сценариев пока нет'],
  noneHint: [
    'Start from a small example, or bring the folder of a JAICP project.',
    'Начните с небольшого примера или загрузите папку проекта JAICP.',
  ],
  folder: ['Folder of a JAICP project', 'Папка проекта JAICP'],
  folderHint: [
    'The one with chatbot.yaml. Without it, you start from an example.',
    'Та, где лежит chatbot.yaml. Без неё вы начнёте с примера.',
  ],
  chooseFolder: ['Choose a folder', 'Выбрать папку'],
  noManifest: ['There is no chatbot.yaml in this folder.', 'В этой папке нет chatbot.yaml.'],
  notText: [
    (name: string) => `${name} is not in UTF-8. Save it in that encoding, and choose the folder again.`,
    (name: string) => `Файл ${name} не в кодировке UTF-8. Пересохраните его и выберите папку снова.`,
  ],
  fileCount: [
    (count: number) => plural(count, 'file', 'files'),
    (count: number) => plural(count, 'файл', 'файла', 'файлов'),
  ],
  greeting: ['Hello! How can I help?', 'Здравствуйте! Чем помочь?'],
  hoursPattern: ['* (hours | open*) *', '* (часы | график | работаете) *'],
  hours: ['We are open from 9 to 18.', 'Мы работаем с 9 до 18.'],
  lost: ['Sorry, I did not get that.', 'Извините, не понимаю.'],
  on: ['On', 'Включён'],
  off: ['Off', 'Выключен'],
  active: ['Takes conversations', 'Принимает разговоры'],
  model: ['Model for intents', 'Модель для интентов'],
  modelHint: ['Without one, the built-in classifier chooses.', 'Без неё выбирает встроенный классификатор.'],
  tools: ['Tools for $tools.call', 'Инструменты для $tools.call'],
  aliases: ['Aliases for switchTo', 'Псевдонимы для switchTo'],
  aliasesHint: [
    'From a JAICP bot’s id to an agent or a scenario.',
    'По идентификатору бота JAICP — агент или сценарий.',
  ],
  variables: ['Variables for $env.get', 'Переменные для $env.get'],
  secrets: ['Secrets for $secrets.get', 'Секреты для $secrets.get'],
  newFile: ['New file', 'Новый файл'],
  fileName: ['File name', 'Имя файла'],
  fileExists: ['There is such a file already.', 'Такой файл уже есть.'],
  deleteFile: ['Delete the file', 'Удалить файл'],
  changed: ['changed', 'изменён'],
  notEditable: [
    'This file is over 1 MB or is not UTF-8, so it cannot be edited here.',
    'Файл больше 1 МБ или не в UTF-8, поэтому здесь его не изменить.',
  ],
  problems: ['Problems', 'Проблемы'],
  noProblems: ['No problems found', 'Проблем не найдено'],
  checking: ['Checking…', 'Проверяем…'],
  mendFirst: ['Not saved: mend the errors first.', 'Не сохранено: сначала исправьте ошибки.'],
  mergeHint: [
    'Combining keeps both sides’ changes. Where you both changed the same lines yours stand, and theirs stay in the file’s versions.',
    'При объединении сохранятся правки обеих сторон. Где вы изменили одни и те же строки, останутся ваши, а чужие будут в версиях файла.',
  ],
  putInEditor: ['Put it in the editor', 'Вернуть в редактор'],
  replaceFiles: [
    (name: string) => `“${name}” has files already. Replace them? They stay in the versions.`,
    (name: string) => `У «${name}» уже есть файлы. Заменить их? Прежние останутся в версиях.`,
  ],
  importNotSaved: [
    'The folder has errors, so it is not saved and no customer meets it. Mend them here, then save.',
    'В папке есть ошибки, поэтому она не сохранена и клиентам недоступна. Исправьте их здесь и сохраните.',
  ],
});
