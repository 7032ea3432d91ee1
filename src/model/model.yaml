description: A language model, and how to reach it.
required: [base_url, model]
properties:
  api:
    description: The provider's API. Nearly every provider and local server speaks `openai`.
    type: string
    default: openai
  base_url:
    description: The address before `/chat/completions`, such as `https://api.openai.com/v1`.
    type: string
  model:
    description: The provider's name for the model.
    type: string
    minLength: 1
  api_key:
    description: Sent as a bearer token. Leave it out for a server that needs none.
    type: string
    writeOnly: true
  headers:
    description: More headers for each request. Their values are secrets.
    type: object
    additionalProperties: {type: string, writeOnly: true}
  options:
    description: More fields for the request's body, such as `temperature`. A null removes a field.
    type: object
  context_tokens:
    description: The oldest turns are left out so that a request, with room for the answer, fits in this many tokens.
    type: integer
    minimum: 512
    maximum: 10000000
    default: 32000
  echo_reasoning:
    description: Whether the reasoning that came with a call is sent back to this model. Some vLLM builds refuse it.
    type: boolean
    default: true
  max_retries:
    description: How often a failed request is sent again, if none of its text has reached the user.
    type: integer
    minimum: 0
    maximum: 10
    default: 2
  silence_timeout:
    description: How long the model may send nothing, before its first word or after any.
    type: string
    format: time-span
    default: 60s
  timeout:
    description: How long one answer may take, with its retries.
    type: string
    format: time-span
    default: 5m
  ca_file:
    description: Certificates (PEM) to trust in place of the system's.
    type: string
    format: file
  proxy:
    description: An HTTP proxy, as `http://host:port`. The environment's proxy is never used.
    type: string
