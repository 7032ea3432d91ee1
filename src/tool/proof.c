#include "tool/proof.h"

#include "base/template/expression_inner.h"
#include "tool/reply/failure.h"

static bool is_absent(struct arena *arena, const struct expression *side, const json *context)
{
    return side->operation != LITERAL &&
           !slice_trim(json_to_text(arena, expression_evaluate(arena, side, context))).length;
}

bool proof_holds(struct arena *arena, const struct expression *condition, const json *context)
{
    if (!condition)
        return true;
    const struct expression *left = condition->left, *right = condition->right;
    switch (condition->operation) {
    case AND:
        return proof_holds(arena, left, context) && proof_holds(arena, right, context);
    case OR:
        return proof_holds(arena, left, context) || proof_holds(arena, right, context);
    case NOT:
        /* What is not proved equal is not thereby proved different. */
        return left->operation == EQUAL ? expression_holds(arena, condition, context)
                                        : !proof_holds(arena, left, context);
    case CHOICE:
        return proof_holds(arena, condition->condition, context) ? proof_holds(arena, left, context)
                                                                 : right && proof_holds(arena, right, context);
    case EQUAL:
        return expression_holds(arena, condition, context) &&
               !(is_absent(arena, left, context) && is_absent(arena, right, context));
    default:
        return expression_holds(arena, condition, context) &&
               !reply_says_no(arena, expression_evaluate(arena, condition, context));
    }
}
