description: A Telegram bot. Its token is from @BotFather.
required: [agent]
properties:
  agent: {$ref: "#/$defs/agent"}
  mode: {$ref: "#/$defs/mode"}
  groups: {$ref: "#/$defs/groups"}
  ask_phone: {$ref: "#/$defs/ask_phone"}
  error_message: {$ref: "#/$defs/error_message"}
  base_url:
    description: The Bot API's address.
    type: string
    default: https://api.telegram.org
