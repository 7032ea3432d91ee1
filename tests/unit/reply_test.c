#include "support.h"
#include "tool/reply/failure.h"

/* JSON is written with apostrophes, and anything else is text. */
static const json *reply_of(const char *written)
{
    char *text = text_copy(arena, written);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    const json *value = json_parse_or_null(arena, slice_of(text));
    return value ? value : json_new_text(arena, text);
}

TEST(a_plain_failure_is_found_with_its_words)
{
    static const struct {
        const char *reply, *words;
    } rows[] = {
        {"{'success': false, 'error': 'slot taken'}", "slot taken"},
        {"{'ok': false}", "{\"ok\":false}"},
        {"{'success': 0, 'status': 'ok', 'message': 'занято'}", "занято"},
        {"{'Success': 'False', 'ErrorCode': '7', 'Message': 'No such customer'}", "7: No such customer"},
        {"{'status': 'ERROR', 'status_code': 201, 'status_text': 'No money'}", "No money"},
        {"{'status': 'failed', 'reason': 'closed'}", "closed"},
        {"{'statusCode': 409, 'message': 'Conflict'}", "Conflict"},
        {"{'error': true, 'message': 'no'}", "\"error\":true"},
        {"{'error': '', 'error_description': 'ID is not defined'}", "ID is not defined"},
        {"{'error': 'ERROR_CORE', 'error_description': 'Нет прав'}", "ERROR_CORE: Нет прав"},
        {"{'errors': {'phone': ['is invalid']}}", "is invalid"},
        {"{'errcode': -1, 'errmsg': 'busy'}", "-1: busy"},
        {"{'result': false}", "false"},
        {"{'jsonrpc': '2.0', 'id': 1, 'error': {'code': -32000, 'message': 'taken'}}", "taken"},
        {"{'jsonrpc': '2.0', 'id': 1, 'result': {'success': false, 'message': 'taken'}}", "taken"},
        {"{'errors': [{'message': 'taken'}]}", "taken"},
        {"{'data': {'book': null}, 'errors': [{'message': 'taken'}]}", "taken"},
        {"{'data': {'book': {'booking': null, 'userErrors': [{'message': 'taken'}]}}}", "taken"},
        {"[{'errorCode': 'DUPLICATE', 'message': 'taken'}]", "DUPLICATE: taken"},
        {"{'Успех': false, 'ТекстОшибки': 'Занято'}", "Занято"},
        {"{'columns': ['ok', 'message'], 'rows': [[false, 'taken']], 'truncated': false}", "taken"},
        {"{'columns': ['book'], 'rows': [[{'error': 'taken'}]], 'truncated': false}", "taken"},
        {"<s:Envelope xmlns:s='x'><s:Header/><s:Body><s:Fault><faultcode>s:Client</faultcode>"
         "<faultstring>Занято</faultstring></s:Fault></s:Body></s:Envelope>",
         "Занято"},
        {"<?xml version='1.0' encoding='windows-1251'?><r><success>false</success><message>Нет мест</message></r>",
         "Нет мест"},
        {"<reply status='error'>taken</reply>", "taken"},
        {"ERROR = 1 (parameters error)", "parameters error"},
        {"Ошибка: занято", "занято"},
        {"false", "false"},
    };
    EACH_ROW (row, rows) {
        const char *words = reply_find_failure(arena, reply_of(row->reply), NULL);
        if (!words || !strstr(words, row->words))
            fail_msg("%s: got [%s], want [%s]", row->reply, words ? words : "success", row->words);
    }
}

TEST(a_success_may_carry_such_fields)
{
    static const char *const rows[] = {
        "{'id': 7, 'error': null}",
        "{'id': 7, 'error': false, 'errors': []}",
        "{'id': 7, 'error': 0, 'errors': {}, 'error_message': ''}",
        "{'id': 7, 'error': 'none'}",
        "{'error': {'code': 0, 'message': 'OK'}}",
        "{'errorCode': '0', 'errorMessage': 'Успешно'}",
        "{'success': true, 'error': 'the SMS was not sent'}",
        "{'status': 'confirmed', 'errors': ['the note was cut']}",
        "{'ok': true, 'result': {'status': 'failed'}}",
        "{'data': {'id': 7, 'status': 'failed', 'error': 'no answer'}}",
        "{'id': 7, 'last_payment': {'success': false}}",
        "{'result': 404, 'code': 500}",
        "{'status': 204}",
        "{'data': {'book': {'id': 7, 'room': null}}, 'errors': [{'message': 'room is hidden'}]}",
        "[{'ok': true}, {'ok': false}]",
        "[]",
        "{'columns': ['id', 'status'], 'rows': [[7, 'failed']], 'truncated': false}",
        "<r xmlns:xsi='x'><id>7</id><error xsi:nil='true'/><errors/></r>",
        "<note>A Fault is an error</note>",
        "Error report saved",
        "OK",
        "null",
    };
    EACH_ROW (row, rows)
        expect_text(*row, reply_find_failure(arena, reply_of(*row), NULL), NULL);
}

TEST(an_echo_of_the_request_says_nothing)
{
    const json *sent = reply_of("{'call': {'status': 'failed', 'error': 'busy'}}");
    expect_text("echo", reply_find_failure(arena, reply_of("{'id': 7, 'status': 'failed', 'error': 'busy'}"), sent),
                NULL);
    expect_text("other", reply_find_failure(arena, reply_of("{'status': 'failed', 'error': 'full'}"), sent), "full");
}

TEST(xml_that_is_nested_without_end_is_not_read)
{
    struct buffer text = {.arena = arena};
    for (int i = 0; i < 1000; i++)
        buffer_add_text(&text, "<error>");
    expect_text("deep", reply_find_failure(arena, json_new_slice(arena, buffer_slice(&text)), NULL), NULL);
}

RUN_TESTS(cmocka_unit_test(a_plain_failure_is_found_with_its_words), cmocka_unit_test(a_success_may_carry_such_fields),
          cmocka_unit_test(an_echo_of_the_request_says_nothing),
          cmocka_unit_test(xml_that_is_nested_without_end_is_not_read))
