/* Which pages of a site belong to one of a tool's urls. */
#pragma once
#include "document/document.h"
#include "store/rows/documents.h"

/*
 * The addresses that a page leads to, each once: those at or below the root, or for a sitemap any on the root's site.
 * links may be relative.
 */
struct sql_names site_choose_links(struct arena *arena, const struct document_row *page, const json *links,
                                   bool is_sitemap);

/* Whether the owner has named this address's origin. */
bool site_is_configured(struct arena *arena, const struct document_row *page);

struct site_links {
    struct sql_names addresses;
    bool is_sitemap; /* so the pages that it no longer lists are removed */
    int64_t max_pages;
};

/* Requests the pages that are new. False if max_pages has left some out. */
bool site_store_links(struct transaction *transaction, const struct document_row *page, const struct site_links *links);
