#include "tool/knowledge/site.h"

#include "base/clock.h"
#include "base/map.h"
#include "net/url.h"

#include <ctype.h>
#include <string.h>

enum { MAX_ADDRESS_BYTES = 1000 };

/* A site often moves its visitors to https, or to or from www. */
static const char *site_of(const struct url *url)
{
    const char *host = strstr(url->origin, "://") + strlen("://");
    return host + (text_starts_with(host, "www.") ? strlen("www.") : 0);
}

static bool is_below(const struct url *url, const struct url *root)
{
    size_t length = strlen(root->path);
    if (text_ends_with(root->path, "/index.html") || text_ends_with(root->path, "/index.php"))
        length = strrchr(root->path, '/') - root->path;
    length -= length && root->path[length - 1] == '/';
    return !strncmp(url->path, root->path, length) && (!url->path[length] || url->path[length] == '/');
}

static bool is_asset(struct arena *arena, const struct url *url)
{
    static const char extensions[] = ".jpg .jpeg .png .gif .webp .avif .svg .ico .css .js .json .rss .zip .rar .7z .gz "
                                     ".exe .apk .dmg .mp3 .mp4 .webm .mov .woff .woff2";
    return text_has_word(extensions, slice_of(strrchr(text_in_case(arena, slice_of(url->path), tolower), '.')));
}

/* A fragment, and the utm_ parameters that count visits, lead to the same page. */
static const char *page_address(struct arena *arena, const char *link)
{
    struct buffer address = {.arena = arena};
    const char *at = link + strcspn(link, "?#"), *separator = "?";
    buffer_add(&address, (struct slice){link, at - link});
    while (*at && *at != '#') {
        at++;
        int length = (int)strcspn(at, "&#");
        if (!text_starts_with(at, "utm_")) {
            buffer_format(&address, "%s%.*s", separator, length, at);
            separator = "&";
        }
        at += length;
    }
    return buffer_text(&address);
}

struct sql_names site_choose_links(struct arena *arena, const struct document_row *page, const json *links,
                                   bool is_sitemap)
{
    struct sql_names chosen = {0};
    struct map *seen = map_new(arena);
    struct url root, url;
    if (!*page->root || url_parse(arena, page->root, &root))
        return chosen;
    JSON_EACH (link, links) {
        const char *written = page_address(arena, json_text(link.value));
        if (!*written || url_resolve(arena, page->name, written, &url) || strlen(url.text) > MAX_ADDRESS_BYTES)
            continue;
        if (text_equal(site_of(&url), site_of(&root)) && (is_sitemap || is_below(&url, &root)) &&
            !is_asset(arena, &url) && !map_put(seen, url.text, seen))
            LIST_PUSH(arena, chosen.list, url.text);
    }
    return chosen;
}

bool site_is_configured(struct arena *arena, const struct document_row *page)
{
    struct url root, url;
    return !url_parse(arena, page->root, &root) && !url_parse(arena, page->name, &url) &&
           text_equal(root.origin, url.origin);
}

static void remove_unlisted(struct transaction *transaction, const struct document_row *sitemap,
                            struct sql_names addresses)
{
    struct map *listed = map_new(transaction->arena);
    LIST_EACH (address, addresses.list)
        map_put(listed, *address, listed);
    struct document_rows stored = documents_list(transaction, sitemap->tool);
    LIST_EACH (row, stored.list) {
        if (!text_equal(row->parent, sitemap->name) || map_get(listed, row->name))
            continue;
        row->wanted = "";
        row->status = DOCUMENT_REMOVED;
        documents_request(transaction, row, clock_now_ms());
    }
}

bool site_store_links(struct transaction *transaction, const struct document_row *page, const struct site_links *links)
{
    if (links->is_sitemap)
        remove_unlisted(transaction, page, links->addresses);
    if (!links->addresses.list.count)
        return true;
    sql_publish(transaction, DOCUMENTS_DUE, "");
    int64_t room = links->max_pages - documents_count_pages(transaction, page->tool);
    struct document_row found = *page;
    found.parent = page->name;
    found.status = DOCUMENT_INDEXING;
    LIST_EACH (address, links->addresses.list) {
        found.name = *address;
        if (documents_has(transaction, &found))
            continue;
        if (room-- <= 0)
            return false;
        documents_request(transaction, &found, clock_now_ms());
    }
    return true;
}
