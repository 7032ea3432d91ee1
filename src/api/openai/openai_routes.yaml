ChatCompletionRequest:
  description: OpenAI's request. Other fields, such as `temperature` and `tools`, are accepted and have no effect.
  type: object
  required: [model, messages]
  properties:
    model: {type: string, maxLength: 256, description: The name of an agent.}
    stream: {type: [boolean, "null"]}
    stream_options: {type: [object, "null"], properties: {include_usage: {type: boolean}}}
    user: {description: Tells one user's chats and resends from another's. So does `safety_identifier`.}
    n: {enum: [1, null]}
    messages:
      type: array
      minItems: 1
      maxItems: 5000
      items:
        type: object
        required: [role]
        properties:
          role: {enum: [system, developer, user, assistant, tool, function]}
          content:
            type: [string, array, "null"]
            items:
              type: object
              required: [type]
              properties: {type: {enum: [text, refusal, image_url, input_audio, file]}, text: {type: string}}
ChatCompletion:
  type: object
  required: [id, object, created, model, choices]
  properties:
    id: {type: string}
    object: {const: chat.completion}
    created: {type: integer}
    model: {type: string}
    choices: {type: array, items: {type: object}}
    usage: {type: object}
ModelList:
  type: object
  required: [object, data]
  properties:
    object: {const: list}
    data: {type: array, items: {type: object, required: [id], properties: {id: {type: string}}}}
