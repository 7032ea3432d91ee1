#include "scenario/script/engine.h"
#include "scenario/script/protocol.h"
#include "support.h"

/* Wednesday, 2027-03-10 09:00 UTC */
static const int64_t NOW_MS = 1804669200000;

static const char nlu[] =
    "{\"entities\": [{\"entity\": {\"name\": \"drink\"}, \"records\": ["
    "{\"type\": \"synonyms\", \"rule\": [\"зеленый чай\", \"сенча\"], \"value\": \"{\\\"id\\\": 7}\"},"
    "{\"type\": \"pattern\", \"rule\": [\"коф*\"], \"value\": \"coffee\"}]}],"
    "\"intents\": [{\"path\": \"/Info/Hours\", \"answer\": \"10-23\", \"phrases\": [{\"text\": \"когда вы "
    "работаете\"}]},"
    "{\"path\": \"/Refund\", \"patterns\": [\"* верни* деньги *\"]},"
    "{\"path\": \"/Guess\", \"phrases\": [{\"text\": \"@duckling.number\"}]},"
    "{\"path\": \"/Book\", \"phrases\": [{\"text\": \"забронировать столик\"}], \"slots\": ["
    "{\"name\": \"guests\", \"entity\": \"duckling.number\", \"required\": true, \"prompts\": [\"How many?\"]}]}]}";

struct memory_sources {
    struct sources sources;
    const char *main;
};

static struct error *read_memory(const struct sources *sources, struct arena *in, const char *name, struct slice *out)
{
    const char *const files[][2] = {
        {"chatbot.yaml", "entryPoint: main.sc\ninjector: {limit: 5}\nmessages: {onError: {defaultMessage: Oops}}"},
        {"nlu.json", nlu},
        {"src/main.sc", CONTAINER_OF(sources, const struct memory_sources, sources)->main},
        {"src/cars.csv",
         "\xEF\xBB\xBF"
         "1;Лада Гранта, гранта;{name: 'Granta'};;\r\n;;\r\n2;Мазда;\"{\"\"name\"\": \"\"Mazda\"\"}\"\r\n"},
        {"src/texts.yaml", "hello: Hi {{ $session.name }}"},
        {"src/lib/twice.js", "import { add } from './add.js'; export default { of: async (n) => add(n, n) };"},
        {"src/lib/add.js", "export const add = (a, b) => a + b;"},
        {"src/npm.js", "import x from 'left-pad'; export default x;"},
    };
    EACH_ROW (file, files) {
        if (text_equal((*file)[0], name)) {
            *out = slice_of((*file)[1]);
            return NULL;
        }
    }
    return error_new(in, ERROR_NOT_FOUND, "there is no file %s", name);
}

/* Gives each request back as its reply. */
static struct error *echo([[maybe_unused]] struct engine_host *host, struct arena *in, const char *service,
                          const json *request, json **out)
{
    if (text_equal(service, "zone"))
        return protocol_zone_offset(in, request, out);
    if (text_equal(service, "embed")) { /* there is no model */
        *out = json_new_null(in);
        return NULL;
    }
    *out = json_new_object(in);
    json_set_integer(in, *out, "status", strstr(json_get_text(request, "url"), "missing") ? 404 : 200);
    json_set_object(in, *out, "headers");
    json_set(in, *out, "body", json_new_slice(in, json_print(in, request)));
    return NULL;
}

static struct error *load(struct arena *in, const char *main, struct engine **engine, struct error **advice)
{
    const struct memory_sources sources = {{read_memory}, main};
    return engine_load(in, &sources.sources, NULL, &(struct engine_host){.ask = echo}, engine, advice);
}

/* Messages are separated by ";". So are the turns of the result, whose replies are separated by "+". */
static const char *talk(const char *main, const char *messages)
{
    struct arena *own = arena_new();
    struct engine *engine = NULL;
    struct error *advice = NULL;
    expect_success(main, load(own, main, &engine, &advice));
    struct buffer said = {arena};
    json *output = NULL;
    char *rest = text_copy(own, messages);
    for (const char *message; (message = strsep(&rest, ";"));) {
        json *input = json_new_object(own);
        json_set_text(own, json_set_object(own, input, "request"), "query", message);
        json_set_integer(own, json_set_object(own, input, "test"), "now", NOW_MS);
        json_set(own, input, "memory", json_get(output, "memory"));
        json_set(own, input, "client", json_get(output, "client"));
        struct engine_host host = {.ask = echo};
        const struct error *failure = engine_run(engine, own, input, &host, &output);
        if (failure && json_set_text(own, input, "failure", failure->message))
            expect_success(main, engine_run(engine, own, input, &host, &output));
        JSON_EACH (reply, json_get(output, "replies"))
            if (json_get_text(reply.value, "text"))
                buffer_format(&said, "%s%s", reply.index ? "+" : "", json_get_text(reply.value, "text"));
        if (json_get(output, "error"))
            buffer_format(&said, "[%s]", json_get_text(output, "error"));
        buffer_add_text(&said, rest ? ";" : "");
    }
    arena_free(own);
    return buffer_text(&said);
}

#define THEME "theme: /\n state: Lost || noContext = true\n  event!: noMatch\n  a: ?\n"
#define ANY THEME " state: A\n  q!: *\n"

struct dialog_row {
    const char *name, *main, *messages, *replies;
};

TEST(choosing_a_state)
{
    static const struct dialog_row rows[] = {
        {"a local rule needs its context", THEME " state: A\n  q!: a\n  state: B\n   q: b\n   a: B", "b;a;x;b;b",
         "?;;?;B;B"},
        {"the nearer rule wins", THEME " state: G\n  q!: b\n  a: G\n state: A\n  q!: a\n  state: B\n   q: b\n   a: B",
         "b;a;b", "G;;B"},
        {"a specific global beats a local star",
         THEME " state: G\n  q!: g\n  a: G\n state: A\n  q!: a\n  state: B\n   q: *\n   a: B", "a;g;a;x", ";G;;B"},
        {"modal, until it is answered",
         THEME " state: G\n  q!: g\n  a: G\n state: A || modal = true\n  q!: a\n  state: B\n   q: *\n   a: B", "a;g;g",
         ";B;G"},
        {"fromState and onlyThisState",
         THEME
         " state: A\n  q!: a\n  state: B\n   q: b\n state: C\n  q: c || fromState = /A, onlyThisState = true\n  a: C",
         "c;a;c;a;b;c", "?;;C;;;?"},
        {"toState", THEME " state: A\n  q!: a\n  q: c || toState = \"/C\"\n state: C\n  a: C", "c;a;c", "?;;C"},
        {"go moves only the context",
         THEME " state: A\n  q!: a\n  go: ../B\n state: B\n  a: B\n  state: C\n   q: c\n   a: C", "a;c", ";C"},
        {"a button holds for one turn", THEME " state: A\n  q!: a\n  buttons:\n   \"x -> y\" -> /B\n state: B\n  a: B",
         "a;x -> y;x -> y", ";B;?"},
        {"intents by phrases, patterns and entities",
         THEME " state: H\n  intentGroup!: /Info\n  a: {{ $context.intent.answer }}\n state: R\n  intent!: /Refund\n  "
               "a: R\n state: G\n  intent!: /Guess\n  a: G",
         "а когда работает кафе;верните деньги;сорок два;погода", "10-23;R;G;?"},
        {"a pattern beats an intent",
         THEME " state: H\n  intent!: /Info/Hours\n  a: H\n state: P\n  q!: * вы *\n  a: P", "когда вы работаете", "P"},
        {"an unclaimed intent", THEME " state: M\n  event!: match\n  a: {{ $context.intent.path }}", "верните деньги",
         "/Refund"},
        {"an example", THEME " state: E\n  e!: где моя посылка\n  a: E", "где посылки", "E"},
        {"slots", THEME " state: B\n  intent!: /Book\n  a: {{ $parseTree._guests }}",
         "забронировать столик;э;пятеро;столик на 2 забронировать;забронировать столик;э;э",
         "How many?;How many?;5;2;How many?;How many?;?"},
        {"handlers in order",
         "init:\n ['postProcess', 'preProcess', 'preMatch'].forEach(function (type) { bind(type, function () { "
         "$reactions.answer(type) }) })\n bind('preProcess', function () { $reactions.answer('no') }, '/Lost')\n" ANY
         "  a: A",
         "x", "preMatch+preProcess+A+postProcess"},
        {"a handler redirects", "init:\n bind('preMatch', function (c) { c.temp.targetState = '/Lost' })\n" ANY, "x",
         "?"},
        {"selectNLUResult",
         "init:\n bind('selectNLUResult', function (c) { c.nluResults.selected = c.nluResults.patterns[1] })\n" ANY
         "  a: A\n state: X\n  q!: x\n  a: X",
         "x", "A"},
    };
    EACH_ROW (row, rows)
        expect_text(row->name, talk(row->main, row->messages), row->replies);
}

TEST(reactions_and_scripts)
{
    static const struct dialog_row rows[] = {
        {"branches",
         ANY "  if: $request.query == 'a' ||\n    false // why\n   a: 1\n  elseif: $request.query == 'b'\n   a: 2\n  "
             "else:\n   a: 3",
         "a;b;c", "1;2;3"},
        {"go! drops the rest", ANY "  go!: ./B\n  a: no\n  state: B\n   a: B", "x", "B"},
        {"CRLF, tabs, lines and bars",
         "theme: /\r\n\tstate: A\r\n\t\tq!: *\r\n# note\r\n\t\ta: one\r\n\t\t\t{{ $temp.x || 'two' }} # three || tts = "
         "\"x\"\r\n",
         "x", "one\ntwo # three"},
        {"only $session and $client last",
         "init:\n var count = 0\n" ANY
         "  script: count++; $session.n = ($session.n || 0) + 1; $temp.n = ($temp.n || 0) + 1; Object.prototype.n2 = "
         "({}.n2 || 0) + 1\n  a: {{count}}{{$session.n}}{{$temp.n}}{{[].n2}}",
         "x;x", "1111;1211"},
        {"stopSession keeps $client",
         ANY "  a: {{$session.n}}-{{$client.n}}\n  script: $session.n = $client.n = 1; $jsapi.stopSession()", "x;x",
         "-;-1"},
        {"newSession",
         ANY "  script: $session.a = 1; $reactions.newSession({message: 'b', session: {b: 2}})\n state: B\n  q!: b\n  "
             "a: {{$session}}",
         "x", "{\"b\":2}"},
        {"dictionaries",
         "require: cars.csv\n name = Cars\n var = Cars\npatterns:\n $Car = $entity<Cars> || converter = function "
         "(node) {\n  return Cars[node.Cars[0].value].value.name };\n" THEME
         " state: A\n  q!: * $Car *\n  a: {{$parseTree._Car}}",
         "на ладе гранте;мазду", "Granta;Mazda"},
        {"an entity of nlu.json", THEME " state: A\n  q!: * @drink *\n  a: {{$parseTree._drink}}",
         "зеленого чая;кофейку", "{\"id\":7};coffee"},
        {"a template in data is filled",
         "require: texts.yaml\n var = texts\n" ANY "  script: $session.name = 'Ann'; $reactions.answer(texts.hello)",
         "x", "Hi Ann"},
        {"a user's template stays text",
         ANY "  script: $reactions.answer($session.last + $request.query); $session.last = $request.query", "{{7*7}};x",
         "undefined{{7*7}};{{7*7}}x"},
        {"a template of the project that a user has guessed stays text, in later turns too",
         ANY "  script:\n   $session.code = 'hidden'; var unused = '{{ $session.code }}'\n"
             "   $reactions.answer($session.last || ''); $session.last = $request.query.toLowerCase()",
         "{{ $SESSION.code }};x", ";{{ $session.code }}"},
        {"modules and await",
         "require: lib/twice.js\n type = scriptEs6\n name = twice\n" ANY
         "  scriptEs6: $reactions.answer(await twice.of($injector.limit))",
         "x", "10"},
        {"libraries",
         ANY "  a: {{ _.max([1, 3]) }} {{ moment.utc().locale('ru').format('D MMMM') }} {{ "
             "$jsapi.dateForZone('Asia/Tokyo', 'dd.MM.yy HH:mm') }}",
         "x", "3 10 марта 10.03.27 18:00"},
        {"a library at the start of a line", ANY "  script:\n   _.times(2, $reactions.answer)", "x", "0+1"},
        {"no files or processes",
         ANY "  a: {{ [typeof require, typeof std, typeof os, typeof process, typeof bridge] }}", "x",
         "undefined,undefined,undefined,undefined,undefined"},
        {"declension",
         ANY "  a: {{ [1, 2, 5, 11, 21].map(function (n) { return $nlp.conform($request.query, n) }) }} {{ "
             "$nlp.inflect($request.query, 'datv') }}",
         "заявка;звонок;box",
         "заявка,заявки,заявок,заявок,заявка заявке;звонок,звонка,звонков,звонков,звонок "
         "звонку;box,boxes,boxes,boxes,boxes box"},
        {"half an emoji", ANY "  a: {{ $request.query.slice(0, 1) }}", "😀", "\xEF\xBF\xBD"},
        {"$http",
         ANY "  script: $http.get('http://h/${id}', {query: {id: $request.query, b: 1}}).then(function (data) { "
             "$reactions.answer(data.url) }).catch(function (reply, status) { $reactions.answer(status) })",
         "a/b;missing", "http://h/a%2Fb?b=1;404"},
        {"HttpRequest keeps a user's text as text",
         ANY "  HttpRequest:\n   url = http://h/?q={{$request.query}}\n   method = POST\n   body = {\n     \"q\": "
             "\"{{$request.query}}\"\n    }\n   vars = [{\"name\": \"sent\", \"value\": \"$httpResponse.url + "
             "JSON.parse($httpResponse.body).q\"}]\n   okState = /B\n   errorState = /Lost\n state: B\n  a: "
             "{{$session.sent}}",
         "a\"&b;missing", "http://h/?q=a%22%26ba\"&b;?"},
        {"InputNumber",
         THEME " state: A\n  q!: a\n  InputNumber:\n   prompt = N?\n   failureMessage = [\"Again\"]\n   minValue = 1\n "
               "  maxValue = 5\n   varName = n\n   then = /B\n state: B\n  a: {{$session.n}}",
         "a;a;6;ну пять;5", "N?;Again;Again;5;?"},
        {"InputText and Confirmation",
         ANY "  InputText:\n   prompt = T?\n   varName = t\n   then = /B\n   actions =\n state: B\n  Confirmation:\n   "
             "prompt = {{$session.t}}?\n   agreeState = /A\n   disagreeState = /Lost",
         "x;tea;hm;да;milk;да нет", "T?;tea?;tea?;T?;milk?;?"},
    };
    EACH_ROW (row, rows)
        expect_text(row->name, talk(row->main, row->messages), row->replies);
}

TEST(entities)
{
    static const char *const rows[][4] = {
        {"@duckling.number", "",
         "две тысячи триста сорок пять;1 500;минус 2,5;-3;полтора миллиона;one hundred and twenty-one;5 тысяч",
         "2345;1500;-2.5;-3;1500000;121;5000"},
        {"@duckling.ordinal", "", "двадцать третьего;2-й;the third", "23;2;3"},
        {"@duckling.date", ".value.slice(0, 10)",
         "завтра;в пятницу;1 марта;25.12.2028;через 2 недели;March 15th;2027-04-05",
         "2027-03-11;2027-03-12;2028-03-01;2028-12-25;2027-03-24;2027-03-15;2027-04-05"},
        {"@duckling.date", "", "30 февраля", "?"},
        {"@duckling.time", ".value.slice(8, 16)",
         "завтра в 7 вечера;в 18:30;tomorrow at 5pm;через полчаса;в пять тридцать утра",
         "11T19:00;10T18:30;11T17:00;10T09:30;10T05:30"},
        {"@duckling.duration", ".normalized.value", "на два часа;15 minutes", "7200;900"},
        {"@duckling.interval", ".to.hour", "с 10 до 18", "18"},
        {"@duckling.amount-of-money", "", "за 100 рублей;$5",
         "{\"value\":100,\"unit\":\"RUB\"};{\"value\":5,\"unit\":\"USD\"}"},
        {"@duckling.phone-number", "", "тел. 8 (916) 123-45-67;+1 202 555 0143;123", "89161234567;+12025550143;?"},
        {"@duckling.email", "", "пишите на a.b@example.org!", "a.b@example.org"},
        {"@pymorphy.name", "", "позовите анну;не скажу", "анну;?"},
        {"$mobilePhoneNumber", "", "8 916 123 45 67;9161234567;8 495 123 45 67", "+79161234567;+79161234567;?"},
        {"$City", ".name", "в нижнем новгороде;из Питера", "Нижний Новгород;Санкт-Петербург"},
    };
    EACH_ROW (row, rows) {
        const char *main = text_format(arena,
                                       "require: patterns.sc\n module = sys.zb-common\n" THEME
                                       " state: A\n  q!: * %s::x *\n  a: {{ $parseTree._x%s }}",
                                       (*row)[0], (*row)[1]);
        expect_text((*row)[0], talk(main, (*row)[2]), (*row)[3]);
    }
}

TEST(failing_turns)
{
    static const struct dialog_row rows[] = {
        {"an exception", ANY "  script:\n\n   null.x", "x", "Oops[src/main.sc:9: TypeError"},
        {"a cycle", ANY "  a: again\n  go!: /A", "x", "Oops[src/main.sc:8: more than 100 transitions"},
        {"an endless loop that catches", ANY "  script: for (;;) try { for (;;); } catch (e) {}", "x",
         "Oops[src/main.sc:7: a script ran too long"},
        {"an endless regex", ANY "  script: /(a+)+b/.test('a'.repeat(50))", "x",
         "Oops[src/main.sc:7: a script ran too long"},
        {"endless recursion", ANY "  script: (function f() { f() })()", "x",
         "Oops[src/main.sc:7: InternalError: stack overflow"},
        {"memory", ANY "  script: for (var all = [];;) all.push(new ArrayBuffer(1e6))", "x",
         "Oops[src/main.sc:7: InternalError: out of memory"},
        {"a session that is too large", ANY "  script: $session.x = 'x'.repeat(3e5)", "x", "Oops[RangeError: $session"},
        {"a session that is too deep to store", ANY "  script: for (var i = 0; i < 120; i++) $session = {a: $session}",
         "x", "Oops[a script's data nests"},
        {"a session with a cycle", ANY "  script: $session.x = $session", "x", "Oops[TypeError: circular"},
        {"two switches", ANY "  script: $agentPlatform.switchTo('a'); $agentPlatform.switchTo('b')", "x",
         "Oops[src/main.sc:7: Error: switchTo and"},
        {"its handler",
         "init:\n bind('onDialogError', function (c) { $reactions.answer(c.exception.type) })\n" ANY "  go!: /None",
         "x", "DialogError[src/main.sc:9: there is no state /None"},
        {"a handler that fails too", "init:\n bind('onAnyError', function () { throw 1 })\n" ANY "  go!: /None", "x",
         "Oops["},
    };
    EACH_ROW (row, rows) {
        const char *got = talk(row->main, row->messages);
        if (!text_starts_with(got, row->replies))
            fail_msg("%s: got [%s]", row->name, got);
    }
}

TEST(faults_have_their_lines)
{
    static const struct {
        const char *main;
        bool is_advice;
        unsigned line;
        const char *message;
    } rows[] = {
        {ANY "  scrip: x", false, 7, "did you mean \"script\""},
        {ANY "  Email:\n   text = x", false, 7, "\"Email\" is not supported"},
        {ANY "  a hello", false, 7, "check the colon"},
        {ANY "  else:\n   a: x", false, 7, "must follow an if"},
        {ANY "  script:\n   var a;\n\n   a = = 1", false, 10, "SyntaxError"},
        {ANY "  a: x\n  a: {{ 1 + }}", false, 8, "SyntaxError"},
        {ANY "  timeout: /A || interval = soon", false, 7, "no interval"},
        {ANY " state: A", false, 7, "declared twice"},
        {ANY "  q: $Nothing", false, 7, "not defined"},
        {"state: A", false, 1, "inside a theme"},
        {"\nrequire: none.sc", false, 2, "no file src/none.sc"},
        {"patterns:\n $A = a\n $B = (b", false, 3, "closing )"},
        {"init:\n\n bind('never', function () {})", false, 3, "not supported"},
        {"theme: /\n \xCF\xF0\xE8", false, 1, "not UTF-8"},
        {ANY "  go!: /Lots", true, 7, "did you mean /Lost"},
        {ANY "  script:\n   $mail.send({})", true, 8, "$mail.send is not supported"},
        {"theme: /\n state: A || noContex = true", true, 2, "no parameter \"noContex\""},
        {"require: metro/metro.sc\n module = sys.zb-common", true, 1, "not supported"},
        {"require: npm.js\n type = scriptEs6\n name = pad", true, 1, "npm packages"},
    };
    EACH_ROW (row, rows) {
        struct arena *own = arena_new();
        struct engine *engine;
        struct error *advice = NULL, *errors = load(own, row->main, &engine, &advice);
        const struct error *found = row->is_advice ? advice : errors;
        expect_success(row->main, row->is_advice ? errors : NULL);
        expect_error(row->main, found, row->message);
        expect_text(row->main, text_format(own, "%s:%u", found->file, found->line),
                    text_format(own, "src/main.sc:%u", row->line));
        arena_free(own);
    }
}

/* Whatever is cut out of a sound project, loading it gives faults or an engine, and never a crash. */
TEST(damaged_projects)
{
    static const char sound[] =
        "require: cars.csv\n name = Cars\npatterns:\n $A = {a * [b|~чай]:1} $regex<[a>]> $entity<Cars>::c || converter "
        "= String\n" ANY "  q: $A $weight<+1> || fromState = \"/A\", onlyThisState = true\n  if: 1\n   buttons:\n    "
        "\"a\" -> ./B\n  else:\n   InputText:\n    varName = \"x\"\n    actions = [{}]\n";
    for (int round = 0; round < 150; round++) {
        struct arena *own = arena_new();
        unsigned cut = random_below(sizeof sound - 12);
        struct engine *engine = NULL;
        struct error *advice = NULL,
                     *errors = load(own, text_format(own, "%.*s%s", cut, sound, sound + cut + 1 + random_below(10)),
                                    &engine, &advice);
        assert_true(errors ? errors->file && errors->line : engine != NULL);
        arena_free(own);
    }
}

RUN_TESTS(cmocka_unit_test(choosing_a_state), cmocka_unit_test(reactions_and_scripts), cmocka_unit_test(entities),
          cmocka_unit_test(failing_turns), cmocka_unit_test(faults_have_their_lines),
          cmocka_unit_test(damaged_projects))
