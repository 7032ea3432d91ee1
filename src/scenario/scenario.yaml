description: A JAICP project that holds conversations.
required: [path]
properties:
  path:
    description: >-
      The folder with `chatbot.yaml`. Its files are stored with the project, each under this folder's name.
    type: string
    format: folder
  aliases:
    description: For `switchTo`, from a JAICP bot's id to the name of an agent or a scenario.
    type: object
    additionalProperties: {type: string}
  tools:
    description: The names of the tools whose functions `$tools.call` may run.
    type: array
    uniqueItems: true
    items: {type: string}
  model:
    description: The name of a model that chooses among the intents, in place of the built-in classifier.
    type: string
  env:
    description: What `$env.get` reads.
    type: object
    additionalProperties: {type: string}
  secrets:
    description: What `$secrets.get` reads. Each is a secret.
    type: object
    additionalProperties: {type: string, writeOnly: true}
  active:
    description: A scenario that is not active takes no conversations and no messages.
    type: boolean
    default: true
  visibility:
    description: Who may start a conversation, as for an agent.
    type: [string, object]
    default: private
    required: [groups]
    additionalProperties: false
    properties:
      groups:
        description: The groups that it is open to.
        type: array
        minItems: 1
        items: {type: string}
