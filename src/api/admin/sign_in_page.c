#include "api/admin/sign_in_page.h"

#include <string.h>

static const struct {
    int status;
    struct words {
        const char *title, *advice;
    } english, russian;
} pages[] = {
    [PAGE_CONNECTED] = {200,
                        {"Connected", "You can close this page and go back to the conversation."},
                        {"Аккаунт подключён", "Можно закрыть эту страницу и вернуться к разговору."}},
    [PAGE_DECLINED] = {403,
                       {"Access was not granted", "Nothing has changed. To try again, open the link once more."},
                       {"Доступ не предоставлен", "Ничего не изменилось. Чтобы повторить, откройте ссылку ещё раз."}},
    [PAGE_STALE] = {410,
                    {"This link is no longer valid", "It has expired or has been used. Ask for a new one."},
                    {"Ссылка больше не действует", "Она устарела или уже использована. Попросите новую."}},
    [PAGE_FAILED] = {502,
                     {"Could not connect", "Please open the link again a little later."},
                     {"Не удалось подключить аккаунт", "Откройте ссылку ещё раз немного позже."}},
};

void sign_in_page_send(struct request *request, enum sign_in_page page, const char *detail)
{
    bool is_russian = text_starts_with(request_header(request, "Accept-Language"), "ru");
    const struct words *words = is_russian ? &pages[page].russian : &pages[page].english;
    struct buffer html = {.arena = request->arena};
    buffer_format(&html,
                  "<!doctype html><html lang=%s><meta name=viewport content=\"width=device-width\"><title>%s</title>"
                  "<body style=\"font:1.1rem/1.5 system-ui;max-width:34rem;margin:15vh auto;padding:0 1rem\">"
                  "<h1>%s</h1><p>%s</p><p><code>",
                  is_russian ? "ru" : "en", words->title, words->title, words->advice);
    for (; detail && *detail; detail++) {
        if (strchr("<>&", *detail))
            buffer_format(&html, "&#%d;", *detail);
        else
            buffer_add_byte(&html, *detail);
    }
    buffer_add_text(&html, "</code></p>\n");
    request_set_header(request, "Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'");
    exchange_respond(request->exchange, pages[page].status, "text/html; charset=utf-8", buffer_slice(&html));
}
