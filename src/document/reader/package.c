#include "document/reader/package.h"

#include <libxml/xmlreader.h>
#include <string.h>
#include <zip.h>

/* Sheets of one repeated row pack about 100 times, and a bomb 1,000. */
enum { MEGABYTE = 1024 * 1024, MAX_PACKING = 300, SUSPECT_BYTES = 16 * MEGABYTE };

struct package {
    struct arena *arena;
    zip_t *archive;
    uint64_t unpacked_bytes;
};

struct entry {
    zip_file_t *file;
    uint64_t bytes_left;
};

struct package *package_open(struct arena *arena, struct slice bytes)
{
    struct package *package = ARENA_NEW(arena, struct package);
    zip_source_t *source = zip_source_buffer_create(bytes.data, bytes.length, 0, NULL);
    *package = (struct package){.arena = arena, .archive = zip_open_from_source(source, ZIP_RDONLY, NULL)};
    if (!package->archive)
        output_failure("it is damaged or incomplete; save or upload it again");
    return package;
}

static zip_int64_t locate(const struct package *package, const char *path)
{
    return path ? zip_name_locate(package->archive, path, ZIP_FL_NOCASE) : -1;
}

bool package_has(const struct package *package, const char *path)
{
    return locate(package, path) >= 0;
}

static int read_entry(void *data, char *room, int size)
{
    struct entry *entry = data;
    zip_int64_t count = zip_fread(entry->file, room, size);
    if (count < 0 || (uint64_t)count > entry->bytes_left)
        output_failure("it is damaged: a part of it cannot be unpacked");
    entry->bytes_left -= count;
    return (int)count;
}

static struct entry open_entry(struct package *package, const char *path)
{
    zip_stat_t status;
    if (zip_stat_index(package->archive, locate(package, path), 0, &status))
        output_failure("it is damaged: its part %s is missing", path);
    if (status.encryption_method != ZIP_EM_NONE)
        output_failure("it is locked with a password; save a copy without one");
    if (status.size > SUSPECT_BYTES && status.size / MAX_PACKING > status.comp_size)
        output_failure("it unpacks to more than %d times its size, which no real document does", MAX_PACKING);
    if (status.size > (uint64_t)DOCUMENT_MAX_UNPACKED_MB * MEGABYTE - package->unpacked_bytes)
        output_failure("it unpacks to more than %d MB; divide it into smaller files", DOCUMENT_MAX_UNPACKED_MB);
    package->unpacked_bytes += status.size;
    struct entry entry = {.file = zip_fopen_index(package->archive, status.index, 0), .bytes_left = status.size};
    if (!entry.file)
        output_failure("it is damaged: its part %s cannot be unpacked", path);
    return entry;
}

void package_walk(struct package *package, const char *path, struct package_walk walk)
{
    if (!path)
        return;
    struct entry entry = open_entry(package, path);
    xmlTextReader *reader =
        xmlReaderForIO(read_entry, NULL, &entry, NULL, NULL, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    int status = reader ? xmlTextReaderRead(reader) : -1;
    while (status == 1) {
        int type = xmlTextReaderNodeType(reader);
        if (type == XML_READER_TYPE_DOCUMENT_TYPE)
            output_failure("its part %s declares XML entities, which no real document does", path);
        const xmlNode *node = type == XML_READER_TYPE_ELEMENT ? xmlTextReaderCurrentNode(reader) : NULL;
        bool is_whole = xml_is(node, walk.whole);
        if (is_whole && !(node = xmlTextReaderExpand(reader)))
            break;
        if (is_whole || (walk.opened && xml_is(node, walk.opened)))
            walk.visit(walk.user, node);
        status = is_whole ? xmlTextReaderNext(reader) : xmlTextReaderRead(reader);
    }
    if (status)
        output_failure("it is damaged: its part %s is not XML", path);
    xmlFreeTextReader(reader);
    zip_fclose(entry.file);
}

struct relation {
    struct arena *arena;
    const char *wanted, *target;
};

static void visit_relationship(void *data, const xmlNode *node)
{
    struct relation *relation = data;
    if (text_equal(xml_attribute(node, "Id"), relation->wanted) ||
        (*relation->wanted == '/' && text_ends_with(xml_attribute(node, "Type"), relation->wanted)))
        relation->target = text_copy(relation->arena, xml_attribute(node, "Target"));
}

const char *package_related(struct package *package, const char *from_path, const char *id_or_type)
{
    struct arena *arena = package->arena;
    const char *name = basename(from_path), *folder = slice_copy(arena, (struct slice){from_path, name - from_path});
    const char *list = text_format(arena, "%s_rels/%s.rels", folder, name);
    struct relation relation = {.arena = arena, .wanted = id_or_type};
    if (id_or_type && package_has(package, list))
        package_walk(package, list,
                     (struct package_walk){.whole = "Relationship", .visit = visit_relationship, .user = &relation});
    if (!relation.target)
        return NULL;
    return *relation.target == '/' ? relation.target + 1 : text_format(arena, "%s%s", folder, relation.target);
}

bool xml_is(const xmlNode *node, const char *names)
{
    return node && node->type == XML_ELEMENT_NODE && text_has_word(names, slice_of((const char *)node->name));
}

const xmlNode *xml_child(const xmlNode *node, const char *name)
{
    XML_EACH (child, node)
        if (xml_is(child, name))
            return child;
    return NULL;
}

const char *xml_attribute(const xmlNode *node, const char *name)
{
    if (!node || node->type != XML_ELEMENT_NODE)
        return NULL;
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next)
        if (text_equal((const char *)attribute->name, name))
            return attribute->children && attribute->children->content ? (const char *)attribute->children->content
                                                                       : "";
    return NULL;
}

int64_t xml_integer(const xmlNode *node, const char *attribute, int64_t otherwise)
{
    const char *text = xml_attribute(node, attribute);
    int64_t value;
    return text && text_to_integer(text, &value) && value >= 0 && value <= INT32_MAX ? value : otherwise;
}

const char *xml_text(const xmlNode *node)
{
    return node && node->children && node->children->content ? (const char *)node->children->content : "";
}
