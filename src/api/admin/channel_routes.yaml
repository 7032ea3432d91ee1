ChannelAccount:
  type: object
  description: The bot, community, number or inbox that the token belongs to.
  properties:
    id: {type: string}
    name: {type: string}
    username: {type: string}
ChannelStates:
  type: object
  required: [channels]
  properties:
    channels:
      type: array
      items:
        type: object
        required: [name, kind, state]
        properties:
          name: {type: string}
          kind: {type: string}
          state: {enum: ["off", starting, polling, webhook, failed]}
          account: {$ref: "#/components/schemas/ChannelAccount"}
          webhook_url: {type: string}
          error: {type: string, description: "The last one, which stays after the channel has recovered."}
          error_at: {type: string, format: date-time}
ChannelTest:
  type: object
  additionalProperties: false
  properties:
    config: {type: object, description: A configuration to try in place of the stored one.}
ChannelTestResult:
  type: object
  required: [ok]
  properties:
    ok: {type: boolean}
    account: {$ref: "#/components/schemas/ChannelAccount"}
    error: {$ref: "#/components/schemas/Fault"}
