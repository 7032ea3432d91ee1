# The system entities, for Russian and English. Names that start with zb are private.
# They list their word forms, so that a project with no ~word never loads a dictionary.

$zbOne = ((один|одна|одно|одну|одного|одной|одному|одним|one):1 | (два|две|двух|двум|двое|двоих|two):2
    | (три|трех|трем|трое|троих|three):3 | (четыре|четырех|четырем|четверо|четверых|four):4
    | (пять|пяти|пятеро|пятерых|five):5 | (шесть|шести|шестеро|шестерых|six):6 | (семь|семи|семеро|семерых|seven):7
    | (восемь|восьми|eight):8 | (девять|девяти|nine):9) || converter = $zb.value
$zbTeen = ((десять|десяти|ten):10 | (одиннадцать|одиннадцати|eleven):11 | (двенадцать|двенадцати|twelve):12
    | (тринадцать|тринадцати|thirteen):13 | (четырнадцать|четырнадцати|fourteen):14
    | (пятнадцать|пятнадцати|fifteen):15 | (шестнадцать|шестнадцати|sixteen):16 | (семнадцать|семнадцати|seventeen):17
    | (восемнадцать|восемнадцати|eighteen):18 | (девятнадцать|девятнадцати|nineteen):19) || converter = $zb.value
$zbTen = ((двадцать|двадцати|twenty):20 | (тридцать|тридцати|thirty):30 | (сорок|сорока|forty):40
    | (пятьдесят|пятидесяти|fifty):50 | (шестьдесят|шестидесяти|sixty):60 | (семьдесят|семидесяти|seventy):70
    | (восемьдесят|восьмидесяти|eighty):80 | (девяносто|девяноста|ninety):90) || converter = $zb.value
$zbHundred = ((сто|ста|[a|one] hundred):100 | (двести|двухсот|two hundred):200 | (триста|трехсот|three hundred):300
    | (четыреста|четырехсот|four hundred):400 | (пятьсот|пятисот|five hundred):500
    | (шестьсот|шестисот|six hundred):600 | (семьсот|семисот|seven hundred):700
    | (восемьсот|восьмисот|eight hundred):800 | (девятьсот|девятисот|nine hundred):900) || converter = $zb.value
$zbOddNumber = ((ноль|нуль|нуля|zero):0 | (полтора|полторы|полутора):1.5) || converter = $zb.value
$zbDigits = $regex<(\d{1,3}([ \xA0]\d{3})+|\d{1,3}(,\d{3}){2,}|\d+)([.,]\d+)?> || converter = $zb.digits
$zbUnder100 = ($zbTen::part [$zbOne::part] | $zbTeen::part | $zbOne::part) || converter = $zb.sum
$zbUnder1000 = ($zbHundred::part [[and] $zbUnder100::part] | $zbUnder100::part) || converter = $zb.sum
$zbCount = ($zbUnder1000 | $zbDigits | $zbOddNumber)
$zbThousand = (тысяча|тысячи|тысяч|тысячу|тыс|тыщ*|thousand):1000
$zbMillion = ((миллион*|млн|million):1000000 | (миллиард*|млрд|billion):1000000000)
$zbThousands = [$zbCount::count | a] $zbThousand::scale || converter = $zb.scaled
$zbMillions = [$zbCount::count | a] $zbMillion::scale || converter = $zb.scaled
$zbAmount = ($zbMillions::part [$zbThousands::part] [$zbCount::part] | $zbThousands::part [[and] $zbCount::part]
    | $zbCount::part) || converter = $zb.sum
$zbNumber = ($zbAmount::amount | $zbSignedDigits::amount | (минус|minus):-1 $zbAmount::amount) || converter = $zb.signed
$zbSignedDigits = $regex<-\d+([.,]\d+)?> || converter = $zb.digits

$zbFirst = ((первый|первая|первое|первую|первого|первой|первом|первому|first):1
    | (второй|вторая|второе|вторую|второго|втором|второму|second):2 | (третий|треть*|third):3 | (четверт*|fourth):4
    | (пятый|пятая|пятую|пято*|fifth):5 | (шестая|шестую|шесто*|sixth):6 | (седьм*|seventh):7
    | (восьмая|восьмую|восьмо*|eighth):8 | (девятый|девятая|девятую|девято*|ninth):9) || converter = $zb.value
$zbTenth = ((десятый|десятая|десятую|десято*|tenth):10 | (одиннадцаты*|одиннадцато*|eleventh):11
    | (двенадцаты*|двенадцато*|twelfth):12 | (тринадцаты*|тринадцато*|thirteenth):13
    | (четырнадцаты*|четырнадцато*|fourteenth):14 | (пятнадцаты*|пятнадцато*|fifteenth):15
    | (шестнадцаты*|шестнадцато*|sixteenth):16 | (семнадцаты*|семнадцато*|seventeenth):17
    | (восемнадцаты*|восемнадцато*|eighteenth):18 | (девятнадцаты*|девятнадцато*|nineteenth):19
    | (двадцаты*|двадцато*|twentieth):20 | (тридцаты*|тридцато*|thirtieth):30) || converter = $zb.value
$zbDigitOrdinal = $regexp_i<\d+-?(st|nd|rd|th|ый|ой|ий|ая|ое|ого|го|й|я|е|м)> || converter = $zb.leadingDigits
$zbOrdinal = ([$zbTen::part] $zbFirst::part | $zbTenth::part | $zbDigitOrdinal::part) || converter = $zb.sum

$zbUnit = ((секунд*|сек|second|seconds):second | (минут*|мин|minute|minutes|min):minute
    | (час|часа|часов|часик*|hour|hours):hour | (день|дня|дней|сутки|суток|day|days):day | (недел*|week|weeks):week
    | (месяц*|month|months):month | (год|года|лет|year|years):year)
$zbDuration = ([$zbAmount::count | a | an] $zbUnit | (полчаса | half an hour):half) || converter = $zb.duration

$zbMonth = ((январ*|january|jan):1 | (феврал*|february|feb):2 | (март|марта|марте|march):3 | (апрел*|april|apr):4
    | (май|мая|мае|may):5 | (июн*|june):6 | (июл*|july):7 | (август*|august|aug):8 | (сентябр*|september|sep):9
    | (октябр*|october|oct):10 | (ноябр*|november|nov):11 | (декабр*|december|dec):12) || converter = $zb.value
$zbWeekday = ((понедельник*|monday):1 | (вторник*|tuesday):2 | (среда|среду|среды|среде|wednesday):3
    | (четверг*|thursday):4 | (пятниц*|friday):5 | (суббот*|saturday):6 | (воскресень*|sunday):7) || converter = $zb.value
$zbRelativeDay = ((сегодня|today|tonight):0 | (завтра|tomorrow):1 | (послезавтра|day after tomorrow):2
    | (вчера|yesterday):-1 | позавчера:-2) || converter = $zb.value
$zbDayDigits = $regex<0?[1-9]|[12]\d|3[01]> || converter = $zb.digits
$zbDay = ($zbDayDigits | $zbOrdinal)
$zbYear = $regex<(19|20)\d\d> || converter = $zb.digits
$zbDigitDate = $regex<(0?[1-9]|[12]\d|3[01])[./](0[1-9]|1[0-2])([./](\d\d){1,2})?|\d{4}-(0[1-9]|1[0-2])-[0-3]\d>
$zbDate = ([на] $zbRelativeDay | [в|во|на|on] [следующ*|ближайш*|эту|этот|это|next|this] $zbWeekday
    | (через|in) $zbDuration::ahead | $zbDuration::ago (назад|ago) | $zbDigitDate
    | ($zbDay::day [of] $zbMonth | $zbMonth $zbDay::day) [$zbYear [года|г]]) || converter = $zb.date

$zbHourDigits = $regex<[01]?\d|2[0-3]> || converter = $zb.digits
$zbMinuteDigits = $regex<[0-5]\d> || converter = $zb.digits
$zbHour = ($zbHourDigits | $zbOne | $zbTeen)
$zbMinute = ($zbMinuteDigits | $zbUnder100)
$zbDigitTime = $regex<([01]?\d|2[0-3]):[0-5]\d>
$zbDottedTime = $regex<([01]?\d|2[0-3])[.-][0-5]\d>
$zbGluedHour = $regexp_i<(1[0-2]|[1-9])[ap]m> || converter = function (node) {
        return parseInt(node.text, 10) % 12 + (/p/i.test(node.text) ? 12 : 0);
    }
$zbDayPart = ((утра|утром|am|in the morning):early | (дня|днем|вечера|вечером|pm|in the (afternoon|evening)):late
    | (ночи|ночью|at night):night)
$zbOClock = (час|часа|часов|часам|o'clock)
$zbClock = ([в|к|на|at] ($zbDigitTime [$zbDayPart] | $zbHour::hour [$zbOClock] $zbDayPart | $zbGluedHour::hour
        | (полдень|noon):12 | (полночь|midnight):0)
    | [$zbDayPart] (в|к|at) ($zbDottedTime::zbDigitTime | $zbHour::hour [$zbOClock] [$zbMinute::minute [минут*]]) [$zbDayPart]
    | (в|к) (час|часу):1 [$zbDayPart]) || converter = $zb.clock
$zbMoment = ($zbDate [$zbClock] | $zbClock [$zbDate]) || converter = $zb.moment
$zbBareHour = $zbHour::hour [$zbOClock] || converter = $zb.clock
$zbBound = ($zbMoment | $zbBareHour)

$zbCurrency = ((руб|рубл*|р|₽|rub|ruble*|rouble*):RUB | (доллар*|бакс*|usd|dollar*|\$):USD | (евро|eur|euro|euros|€):EUR
    | (фунт*|gbp|pound*|£):GBP | (юан*|cny|yuan):CNY | (иен*|йен*|jpy|yen):JPY | (франк|франка|франков|chf):CHF
    | (тенге|kzt):KZT | (гривн*|гривен|uah):UAH | (лира|лиры|лиру|лир):TRY)
$zbRussianPhone = $regex<(\+?7|8)?[ (-]*[3489]\d\d[ )-]*\d([ -]?\d){6}> || converter = $zb.russianPhone

$zbYes = (да|ага|угу|конечно|давай|давайте|хорошо|ладно|ок|окей|верно|точно|согласен|согласна|подтверждаю|разумеется
    |yes|yeah|yep|sure|ok|okay|of course|correct)
$zbNo = (нет|неа|нету|неверно|отмена|не (надо|нужно|хочу|буду|верно|согласен|согласна|подтверждаю)|да нет|конечно нет
    |no|nope|not|cancel)
$zbObscene = (хуй*|хуе*|хуя*|нахуй|*пизд*|бля|бляд*|блят*|еба*|ебу*|заеб*|уеб*|сука|суки|мудак*|говн*|fuck*|shit*)

@duckling.number = $zbNumber
@duckling.ordinal = $zbOrdinal
@duckling.date = $zbDate
@duckling.time = $zbMoment
@duckling.time-of-day = $zbClock
@duckling.duration = $zbDuration
@duckling.interval = (с|со|от|from|between) $zbBound::from (до|по|to|till|until|and) $zbBound::to || converter = $zb.interval
@duckling.amount-of-money = {$zbAmount::amount $zbCurrency} || converter = $zb.money
@duckling.phone-number = $regex<\+?\(?\d([ ()-]{0,3}\d){6,14}> || converter = $zb.phone
@duckling.email = $regex<[\w.+-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63}){1,8}> || converter = $zb.text
@duckling.url = $regexp_i<(https?://|www\.)[^\s<\x3E]{0,2000}[\w/]> || converter = $zb.text
@zb.number = $zbNumber
@zb.datetime = $zbMoment
@pymorphy.name = $morph<Name> || converter = $zb.text
@pymorphy.surn = $morph<Surn> || converter = $zb.text
@pymorphy.patr = $morph<Patr> || converter = $zb.text
@pymorphy.geox = $morph<Geox> || converter = $zb.text
@pymorphy.numb = $regex<\d+([.,]\d+)?> || converter = $zb.text
@pymorphy.intg = $regex<\d+> || converter = $zb.text
@pymorphy.latn = $regex<[A-Za-z]+> || converter = $zb.text
@pymorphy.romn = $regex<[IVXLCDM]+> || converter = $zb.text
@mystem.persn = @pymorphy.name
@mystem.famn = @pymorphy.surn
@mystem.patrn = @pymorphy.patr
@mystem.geo = @pymorphy.geox
@mystem.obsc = $zbObscene
@mlps-obscene.obscene = $zbObscene
