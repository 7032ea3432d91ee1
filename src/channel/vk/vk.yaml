description: The messages of a VK community. Its token needs the rights to manage it, and to messages, photos and documents.
required: [agent]
properties:
  agent: {$ref: "#/$defs/agent"}
  mode: {$ref: "#/$defs/mode"}
  groups: {$ref: "#/$defs/groups"}
  error_message: {$ref: "#/$defs/error_message"}
  base_url:
    description: The API's address.
    type: string
    default: https://api.vk.ru
