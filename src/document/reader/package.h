/* A ZIP archive of XML files, as DOCX, XLSX and ODS are. Elements and attributes go by their local names. */
#pragma once
#include "document/reader/output.h"

#include <libxml/tree.h>

struct package;

struct package *package_open(struct arena *arena, struct slice bytes);
bool package_has(const struct package *package, const char *path);

/* The path of the part that another's relationships name by this id, or by a type that ends so; or NULL. */
const char *package_related(struct package *package, const char *from_path, const char *id_or_type);

/* Names are parted by spaces. The file is streamed, and a node lasts until visit returns. */
struct package_walk {
    const char *whole;  /* these elements come with all that is in them */
    const char *opened; /* optional; these come with their attributes, and the walk goes on inside */
    void (*visit)(void *user, const xmlNode *node);
    void *user;
};

/* With a NULL path it does nothing. */
void package_walk(struct package *package, const char *path, struct package_walk walk);

#define XML_EACH(child, parent) \
    for (const xmlNode *child = (parent) ? (parent)->children : NULL; child; (child) = (child)->next)

/* These accept NULL. */
bool xml_is(const xmlNode *node, const char *names);
const xmlNode *xml_child(const xmlNode *node, const char *name);
const char *xml_attribute(const xmlNode *node, const char *name);
int64_t xml_integer(const xmlNode *node, const char *attribute, int64_t otherwise);
const char *xml_text(const xmlNode *node); /* of an element that holds nothing else; or "" */
