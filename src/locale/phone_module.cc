// The only C++: a shared module around libphonenumber, which phone.c carries inside the program and loads on demand.
#include "locale/phone_module.h"

#include <cstdio>
#include <phonenumbers/phonenumberutil.h>

using i18n::phonenumbers::PhoneNumber;
using i18n::phonenumbers::PhoneNumberUtil;

static bool knows_region(const char *region)
{
    return PhoneNumberUtil::GetInstance()->GetCountryCodeForRegion(region) != 0;
}

static bool normalize(const char *text, const char *region, char out[PHONE_MAX_BYTES])
{
    const PhoneNumberUtil *numbers = PhoneNumberUtil::GetInstance();
    PhoneNumber number;
    if (numbers->Parse(text, region, &number) != PhoneNumberUtil::NO_PARSING_ERROR || !numbers->IsValidNumber(number))
        return false;
    std::string formatted;
    numbers->Format(number, PhoneNumberUtil::E164, &formatted);
    return std::snprintf(out, PHONE_MAX_BYTES, "%s", formatted.c_str()) < PHONE_MAX_BYTES;
}

static bool classify(const char *text, char region[PHONE_MAX_BYTES], bool *is_costly)
{
    const PhoneNumberUtil *numbers = PhoneNumberUtil::GetInstance();
    PhoneNumber number;
    if (numbers->Parse(text, "ZZ", &number) != PhoneNumberUtil::NO_PARSING_ERROR || !numbers->IsValidNumber(number))
        return false;
    std::string code;
    numbers->GetRegionCodeForNumber(number, &code);
    PhoneNumberUtil::PhoneNumberType type = numbers->GetNumberType(number);
    *is_costly = type == PhoneNumberUtil::PREMIUM_RATE || type == PhoneNumberUtil::PERSONAL_NUMBER ||
                 type == PhoneNumberUtil::PAGER;
    return std::snprintf(region, PHONE_MAX_BYTES, "%s", code.c_str()) < PHONE_MAX_BYTES;
}

extern "C" const struct phone_module phone_module = {knows_region, normalize, classify};
