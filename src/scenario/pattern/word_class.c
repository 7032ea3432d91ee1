#include "scenario/pattern/word_class.h"

#include "base/embed.h"

#include <stdio.h>
#include <string.h>

EMBED(first_names, "scenario/library/first-names.txt");

static bool is_listed(const char *list, const char *word)
{
    return text_has_word(list, slice_of(word));
}

static bool has_ending(const char *word, const char *endings)
{
    for (const char *rest = word + (*word != '\0'); *rest; rest++)
        if ((*rest & 0xC0) != 0x80 && is_listed(endings, rest))
            return true;
    return false;
}

static enum word_fit fit(bool fits)
{
    return fits ? WORD_FITS : WORD_UNFIT;
}

static const char *lemma_at(struct message *message, size_t index)
{
    return message_forms(message, index)->lemma;
}

static enum word_fit preposition(struct message *message, size_t index)
{
    return fit(
        is_listed("в во на с со к ко у о об от до из за по под над при про для без через между перед около после",
                  message->tokens.items[index].word.data));
}

static enum word_fit conjunction(struct message *message, size_t index)
{
    return fit(is_listed("и а но или либо если чтобы хотя когда потому", message->tokens.items[index].word.data));
}

static enum word_fit particle(struct message *message, size_t index)
{
    return fit(is_listed("не ни бы ли же ну вот да нет уже еще", message->tokens.items[index].word.data));
}

static enum word_fit pronoun(struct message *message, size_t index)
{
    return fit(is_listed("я ты он она оно мы вы они кто что себя", lemma_at(message, index)));
}

static enum word_fit verb(struct message *message, size_t index)
{
    const char *lemma = lemma_at(message, index);
    return fit(has_ending(lemma, "ать ять еть ить оть уть ыть ться йти дти сти зти тись очь ечь") &&
               !is_listed("мать кровать печать память сеть путь ночь дочь речь пять девять десять опять", lemma));
}

static enum word_fit adjective(struct message *message, size_t index)
{
    return fit(has_ending(lemma_at(message, index), "ый кий гий хий ший щий чий жий ний ной вой кой гой хой шой"));
}

static enum word_fit noun(struct message *message, size_t index)
{
    return fit(message_forms(message, index)->is_known && !verb(message, index) && !adjective(message, index) &&
               !pronoun(message, index) && !preposition(message, index) && !conjunction(message, index) &&
               !particle(message, index));
}

/* No ordinary word. One that the dictionary lacks counts only with a capital letter. */
static bool may_be_proper(struct message *message, size_t index)
{
    const struct forms *forms = message_forms(message, index);
    const struct token *token = &message->tokens.items[index];
    return token->letters > 2 && (forms->is_proper || (!forms->is_known && token->is_capitalised));
}

static enum word_fit patronymic(struct message *message, size_t index)
{
    return fit(has_ending(message->tokens.items[index].word.data,
                          "ович овича овичу овичем евич евича евичу евичем ьич овна овны овне овну овной "
                          "евна евны евне евну евной ична ичны ичне ичну"));
}

static bool is_first_name(struct message *message, size_t index)
{
    return is_listed(first_names, lemma_at(message, index)) ||
           is_listed(first_names, message->tokens.items[index].word.data);
}

static enum word_fit surname(struct message *message, size_t index)
{
    const struct token *token = &message->tokens.items[index];
    bool is_proper = may_be_proper(message, index);
    if (is_first_name(message, index) || patronymic(message, index))
        return WORD_UNFIT;
    bool follows_name = index && is_first_name(message, index - 1) && token->is_capitalised;
    bool has_suffix = has_ending(token->word.data, "ов ова ову овым овой ев ева еву евым евой ин ина ину иным иной "
                                                   "ын ына ский ская ского ской цкий цкая ко ук юк ян дзе швили ых");
    if (follows_name || (has_suffix && (is_proper || !message_forms(message, index)->is_known)))
        return WORD_FITS;
    return is_proper && index && may_be_proper(message, index - 1) ? WORD_GUESSED : WORD_UNFIT;
}

static enum word_fit first_name(struct message *message, size_t index)
{
    if (is_first_name(message, index))
        return WORD_FITS;
    bool is_other_part = surname(message, index) || patronymic(message, index);
    return may_be_proper(message, index) && !is_other_part ? WORD_GUESSED : WORD_UNFIT;
}

static enum word_fit place(struct message *message, size_t index)
{
    return message_forms(message, index)->is_proper && !is_first_name(message, index) && !patronymic(message, index)
               ? WORD_GUESSED
               : WORD_UNFIT;
}

word_class *word_class_find(const char *tag)
{
    static const struct {
        const char *tags;
        word_class *test;
    } classes[] = {{"NOUN С S", noun},
                   {"VERB INFN Г ИНФИНИТИВ V", verb},
                   {"ADJF П A", adjective},
                   {"NPRO МС SPRO", pronoun},
                   {"PREP ПРЕДЛ PR", preposition},
                   {"CONJ СОЮЗ", conjunction},
                   {"PRCL ЧАСТ PART", particle},
                   {"Name имя", first_name},
                   {"Surn фам", surname},
                   {"Patr отч", patronymic},
                   {"Geox гео лок", place}};
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (is_listed(classes[i].tags, tag))
            return classes[i].test;
    return NULL;
}
