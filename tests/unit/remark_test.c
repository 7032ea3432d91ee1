#include "conversation/remark.h"
#include "support.h"

static const char booking[] = "Book a table for 4 at 19:00? book_table",
                  cancelling[] = "Cancel order 1042? cancel_order",
                  ordering[] = "Оформить заказ на доставку? create_order",
                  moving[] = "Move it from Monday to Friday? move";

static void expect(enum remark wanted, const char *subject, const char *const *texts)
{
    for (; *texts; texts++)
        if (remark_classify(*texts, subject) != wanted)
            fail_msg("\"%s\" to \"%s\" is %d, not %d", *texts, subject ? subject : "", remark_classify(*texts, subject),
                     wanted);
}
#define EXPECT(wanted, subject, ...) expect(wanted, subject, (const char *const[]){__VA_ARGS__, NULL})

static void agreement_in_a_persons_own_words([[maybe_unused]] void **state)
{
    EXPECT(REMARK_AGREEMENT, booking, "yes", "Yes, please!", "yes, book it", "Book it", "sure, go ahead", "yesss",
           "👍🏽", "Sounds good, thanks", "That’s right", "no problem", "ok thank you", "yes, book the table",
           "Yep, all correct.");
    EXPECT(REMARK_AGREEMENT, ordering, "Да, оформляйте", "ну да", "ДА", "да-да", "дааа", "оформляйте",
           "Всё верно, спасибо", "да, оформите заказ, пожалуйста", "не возражаю", "+", "да, доставка");
    EXPECT(REMARK_AGREEMENT, cancelling, "yes, cancel it", "да, отменяйте", "Yes, cancel order 1042", "да, отмените");
}

static void a_condition_or_a_change_objects([[maybe_unused]] void **state)
{
    EXPECT(REMARK_OBJECTION, booking, "no", "yes, but for 5", "yes, for 5", "yes if it is free", "ok wait", "yes, 19",
           "yes, cancel it", "don't book it", "please correct", "correct it", "no thanks", "I'm good",
           "sorry, 4 guests", "👎", "yes, make it Friday", "never mind");
    EXPECT(REMARK_OBJECTION, ordering, "да нет", "да нет, наверное", "да, но завтра", "да, только без лука", "не надо",
           "да, отменяйте", "да, если бесплатно", "да, перенесите", "неверно, исправьте");
    EXPECT(REMARK_OBJECTION, cancelling, "yes, order 1043", "не отменяйте");
}

static void a_question_or_anything_unknown_is_no_yes([[maybe_unused]] void **state)
{
    EXPECT(REMARK_OTHER, booking, "yes?", "What will it cost?", "yes, tomorrow", "you sure", "is that right", "yes 🤔",
           "book it?");
    EXPECT(REMARK_OTHER, ordering, "да, а сколько стоит", "да, на завтра", "точно?", "неправильно", "оформляли");
    EXPECT(REMARK_OTHER, cancelling, "yes, book it", "yes, keep it", "да, оставьте");
    EXPECT(REMARK_OTHER, moving, "yes, Monday");
}

static void courtesy_decides_nothing([[maybe_unused]] void **state)
{
    EXPECT(REMARK_IDLE, booking, "thanks!", "Thank you very much", "hello?", "are you there?", "?", "yeah right",
           "my order", "🙂");
    EXPECT(REMARK_IDLE, ordering, "спасибо", "Алло", "да ладно", "хм, да", "вы тут?");
    EXPECT(REMARK_IDLE, cancelling, "cancel");
    EXPECT(REMARK_IDLE, NULL, "thanks");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agreement_in_a_persons_own_words),
        cmocka_unit_test(a_condition_or_a_change_objects),
        cmocka_unit_test(a_question_or_anything_unknown_is_no_yes),
        cmocka_unit_test(courtesy_decides_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
