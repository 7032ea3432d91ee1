# Our own versions of the named patterns that projects take from sys.zb-common.

$Number = $zbNumber
$NumberDigit = $zbDigits
$NumberOrdinal = $zbOrdinal
$NumberOneDigit = $zbOne
$NumberSimple = $zbUnder100
$NumberNumeric = $zbOrdinal
$FloatNumber = $zbNumber
$DateMonth = $zbMonth
$DateWeekday = $zbWeekday
$DateAbsolute = $zbDate
$DateRelative = $zbDate
$TimeAbsolute = $zbClock
$DateTime = $zbMoment
$Date = $zbDate
$Time = $zbClock
$Text = $nonEmptyGarbage || converter = $zb.text
$City = $entity<zbCities> || converter = $zb.city
$Name = $morph<Name> || converter = $zb.name
$mobilePhoneNumber = $regex<(\+?7|8)?[ (-]*9\d\d[ )-]*\d([ -]?\d){6}> || converter = $zb.russianPhone
$phoneNumber = $zbRussianPhone
$email = @duckling.email
$Currency = [американск*|российск*|китайск*|японск*|швейцарск*|турецк*|британск*] $zbCurrency [сша|стерлингов] || converter = $zb.currency
$ambiguousCurrency = (крон*|песо|динар*|рупи*) || converter = function (node) { return { name: node.text }; }
$Language = ((английск*|english):en | (русск*|russian):ru | (немецк*|german):de | (французск*|french):fr
    | (испанск*|spanish):es | (итальянск*|italian):it | (португальск*|portuguese):pt | (китайск*|chinese):zh
    | (японск*|japanese):ja | (турецк*|turkish):tr | (арабск*|arabic):ar) || converter = $zb.language

$yes = [ну] $zbYes [$zbYes]
$no = [ну] $zbNo [$zbNo|спасибо|thanks]
$agree = ($yes | [$yes] (хочу|можно|буду|пожалуй|годится|пойдет|отлично|почему бы и нет|не против))
$disagree = ($no | [$no] (не (стоит|сейчас|думаю|интересно)|ни за что|никогда|отказываюсь|против))
$maybe = (может [быть]|возможно|наверно*|вероятно|maybe|perhaps)
$dontKnow = (не (знаю|помню|уверен*)|без понятия|понятия не имею|[i] don't know)
$notNow = (не сейчас|потом|позже|в другой раз|not now|later)
$hello = (привет*|здравствуй*|здрасте|здрасьте|хай|салют|добр* (день|утро|вечер|ночи|дня|времени суток)|день добрый
    |hello|hi|hey|good (morning|afternoon|evening))
$bye = (пока|до (свидания|свиданья|встречи|завтра|скорого)|всего (доброго|хорошего)|прощай*|bye|goodbye|see you)
$thanks = ([большое|огромное] (спасибо|спс|пасиб*) [большое|вам|тебе]|благодар*|thanks|thank you)
$sorry = (извини*|прости|простите|прошу прощения|sorry)
$please = (пожалуйста|будь* добр*|please)
$good = (хорошо|отлично|прекрасно|замечательно|нормально|супер|good|great|fine)
$bad = (плохо|ужасно|отвратительно|так себе|не очень|bad|awful)
$stop = (стоп|хватит|прекрати*|отмена|stop|cancel)
$obsceneWord = $zbObscene
$switchToOperator = (оператор*|(жив*|реальн*) человек*|(позови*|соедини*|переключи*|переведи*) [меня] [с|со|на] (человек*|специалист*|менеджер*|консультант*|сотрудник*)|operator|human)

$AnyWord = $oneWord
$catchAll = *
$agreeWeak = $maybe
$agreeStrong = $yes
$disagreeWeak = $notNow
$disagreeStrong = $no
$pls = $please
$sure = (конечно|точно|уверен*|разумеется|sure)
$need = (нужен|нужн*|надо|необходим*|требуется|need)
$cannot = не (могу|можем|смог*|получается|получилось|выходит|удается)
$like = (нравится|нравятся|люблю|обожаю|like)
$dislike = не $like
$continue = (дальше|далее|продолж*|continue)
$tellMe = (скажи*|подскажи*|расскажи*) [мне|нам]
$question = вопрос*
$what = (что|чего|че|what)
$why = (почему|зачем|отчего|why)
$now = (сейчас|теперь|now)
$me = (я|меня|мне|мной)
$my = (мой|моя|мое|мои|моего|моей|моему|моим|моих|моем|мою)
$you = (ты|тебя|тебе|тобой|вы|вас|вам|вами)
$bot = (бот|бота|боту|ботом|робот*|bot)
$normal = (нормально|норм|неплохо|ничего)
$super = (супер|класс*|круто|здорово)
$stupid = (глуп*|тупой|тупая|тупица|дурак*|дура)
$goodNight = (спокойной|доброй) ночи
$turnOn = включи*
$turnOff = (выключи*|отключи*)
$stopGame = ($stop|надоело|сдаюсь|не хочу играть)
$money = (деньг*|денег|денежк*|[денежн*] средств*|money)
$one = (1|один|одна|одну|перв*)
$two = (2|два|две|втор*)
$three = (3|три|трет*)
$four = (4|четыре|четверт*)
$five = (5|пять|пятый|пятая|пятое)
$six = (6|шесть|шестой|шестая|шестое)
$seven = (7|семь|седьм*)
$noun = $morph<NOUN>
$verb = $morph<VERB>
$anyAdj = $morph<ADJF>
$preposition = $morph<PREP>
