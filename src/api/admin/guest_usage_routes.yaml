GuestAmounts:
  type: object
  required: [tokens, megabytes, voice_minutes, file_megabytes]
  properties:
    tokens: {type: number}
    megabytes: {type: number}
    voice_minutes: {type: number}
    file_megabytes: {type: number}
GuestUse:
  type: object
  required: [used, limits, reached]
  properties:
    address: {type: string, description: Or an IPv6 network. The row of all guests has none.}
    used: {$ref: "#/components/schemas/GuestAmounts"}
    limits: {$ref: "#/components/schemas/GuestAmounts"}
    reached: {type: array, items: {type: string}, description: The keys of `settings.guest_limits` that are used up.}
GuestUsage:
  type: object
  required: [date, resets_at, total, addresses, days, disk]
  properties:
    date: {type: string, format: date, description: "Today, in the project's zone."}
    resets_at: {type: string, format: date-time}
    total: {$ref: "#/components/schemas/GuestUse"}
    addresses: {type: array, items: {$ref: "#/components/schemas/GuestUse"}, description: Today's 20 heaviest.}
    days:
      description: The last 30 days on which there were guests, newest first.
      type: array
      items:
        type: object
        required: [date, used]
        properties: {date: {type: string, format: date}, used: {$ref: "#/components/schemas/GuestAmounts"}}
    disk: {enum: [ok, nearly_full, full], description: Guests are refused unless it is `ok`.}
