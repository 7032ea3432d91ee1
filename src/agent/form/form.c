#include "agent/form/form.h"

#include "base/embed.h"
#include "base/yaml.h"
#include "conversation/context.h"

EMBED(form_texts, "agent/form/form.yaml");
EMBED(form_templates, "agent/form/form_templates.yaml");

json *form_templates_read(struct arena *arena)
{
    return yaml_parse_embedded(arena, form_templates);
}

/* The owner's fields replace the template's of the same name, and the rest come after them. */
static json *fields_with_template(struct arena *arena, const json *config)
{
    const char *name = json_get_text(config, "template");
    json *fields = name ? json_get(form_templates_read(arena), name) : json_new_array(arena);
    size_t inherited = json_count(fields);
    JSON_EACH (own, json_get(config, "fields")) {
        json *place = NULL;
        JSON_EACH (field, fields)
            if (field.index < inherited && json_equal(json_get(field.value, "name"), json_get(own.value, "name")))
                place = field.value;
        json *marked = json_copy(arena, own.value);
        json_set_text(arena, marked, "pointer", text_format(arena, "/fields/%zu", own.index));
        if (place)
            json_replace(place, marked);
        else
            json_push(arena, fields, marked);
    }
    return fields;
}

static struct error *compile_fields(struct arena *arena, const json *fields, const struct settings *settings,
                                    json *names, struct form *form)
{
    json *own = json_set_object(arena, names, "fields"), *seen = json_new_object(arena);
    JSON_EACH (field, fields)
        json_set_boolean(arena, own, json_get_text(field.value, "name"), true);
    json *with_bare_names = json_copy(arena, own);
    json_merge(arena, with_bare_names, names);
    struct error *errors = NULL;
    JSON_EACH (config, fields) {
        struct field field;
        struct error *error = field_compile(arena, config.value, settings, with_bare_names, &field);
        if (json_get(seen, field.name))
            error_append(&error,
                         error_at(arena, error_new(arena, ERROR_INVALID, "another field has this name"), "name"));
        json_set_boolean(arena, seen, field.name, true);
        const char *pointer = json_get_text(config.value, "pointer");
        error_append(&errors, error_under(arena, error, pointer ? pointer : "/template"));
        form->has_required |= field.is_required;
        LIST_PUSH(arena, form->fields, field);
    }
    return form->fields.count ? errors : error_new(arena, ERROR_INVALID, "a form needs fields, or a template");
}

static const char *compose_instructions(struct arena *arena, const struct form *form, const char *opening)
{
    struct buffer text = {.arena = arena};
    buffer_add_text(&text, opening);
    LIST_EACH (field, form->fields) {
        const char *question = json_get_text(field->config, "question"),
                   *skip = json_get_text(field->config, "skip_if");
        buffer_format(&text, "\n- %s (%s%s%s)%s%s", field->name, field->is_required ? "required" : "optional",
                      skip ? "; not asked if " : "", skip ? skip : "", question ? ": " : "", question ? question : "");
    }
    return buffer_text(&text);
}

/* The model is shown each field's type, but the dispatcher checks none: one wrong answer must not cost the others. */
static struct error *add_save_answers(struct arena *arena, const struct form *form, const json *texts,
                                      struct builtins *builtins)
{
    const json *checked = json_get(texts, "parameters");
    struct builtin_definition definition = {&form_save_class, "save_answers", json_get_text(texts, "description"),
                                            checked, .data = form};
    struct error *error = builtin_compile(arena, &definition, NULL, builtins);
    json *shown = json_clone(arena, checked);
    json *answers = json_set_object(arena, json_pointer(shown, "/properties/answers"), "properties");
    LIST_EACH (field, form->fields)
        json_set(arena, answers, field->name, field_schema(arena, field));
    JSON_EACH (parameter, json_get(shown, "properties"))
        json_set(arena, parameter.value, "type", json_at(json_get(parameter.value, "type"), 0));
    builtins->list.items[builtins->list.count - 1]->function->signature.parameters = shown;
    return error;
}

static void advise(struct compilation *compilation, const struct form *form, const struct settings *settings,
                   const json *fields)
{
    struct arena *arena = compilation->arena;
    struct error *advice = NULL;
    if (!form->has_required && form->fields.count)
        advice = error_new(arena, ERROR_INVALID,
                           "no field is required, so the form is complete after the first answer; mark those that "
                           "it cannot do without");
    JSON_EACH (field, settings->phone_region ? NULL : fields) {
        if (text_equal(json_get_text(field.value, "type"), "phone")) {
            error_append(&advice, error_new(arena, ERROR_INVALID,
                                            "phone numbers must start with +, until you set settings.phone_region"));
            break;
        }
    }
    error_append(&compilation->advice, error_at(arena, advice, "form"));
}

struct error *form_compile(struct compilation *compilation, const json *config, const json *names,
                           const struct tool_list *own_tools, struct builtins *builtins, const struct form **out)
{
    struct arena *arena = compilation->arena;
    const json *own = json_get(config, "form");
    if (!own)
        return NULL;
    const struct settings *settings = settings_require(compilation);
    if (!settings)
        return error_new(arena, ERROR_CONFLICT, "the settings have faults; mend them first");
    struct form *form = ARENA_NEW(arena, struct form);
    *form = (struct form){.agent = compilation->name, .ends_conversation = json_is_true(json_get(own, "end_call"))};
    *out = form;
    json *own_names = json_copy(arena, names);
    const json *fields = fields_with_template(arena, own), *texts = yaml_parse_embedded(arena, form_texts);
    struct error *errors = compile_fields(arena, fields, settings, own_names, form);
    struct error *in_submit =
        function_ref_compile_call(compilation, json_get(own, "submit"), own_names, own_tools, &form->submit);
    error_append(&errors, error_at(arena, in_submit, "submit"));
    if (form->submit.function && !form->submit.arguments) {
        const json *implied = function_pick_arguments(arena, form->submit.function, json_get(own_names, "fields"));
        error_append(&errors, error_under(arena, function_check_arguments(arena, form->submit.function, implied),
                                          "/submit/with"));
    }
    json_set(arena, own_names, "result", form->submit.name ? json_new_boolean(arena, true) : NULL);
    error_append(&errors, context_compile_text(arena, own, "closing", own_names, &form->closing));
    form->is_silent = text_equal(json_get_text(config, "mode"), "listener");
    form->instructions =
        compose_instructions(arena, form, json_get_text(texts, form->is_silent ? "listening" : "asking"));
    error_append(&errors, add_save_answers(arena, form, texts, builtins));
    if (form->is_silent && form->submit.function && form->submit.function->question)
        error_append(
            &errors,
            error_under(arena,
                        error_new(arena, ERROR_INVALID,
                                  "it needs approval, which a listener cannot ask for; set its confirm to false"),
                        "/submit/call"));
    advise(compilation, form, settings, fields);
    return error_at(arena, errors, "form");
}
