description: A number on WhatsApp's Cloud API. Its token is a system user's.
required: [agent, phone_number_id, app_secret, verify_token]
properties:
  agent: {$ref: "#/$defs/agent"}
  phone_number_id:
    description: The number's id, from the app's API Setup page. It is not the number itself.
    type: [string, integer]
    pattern: "^[0-9]+$"
  app_secret:
    description: The Meta app's secret, with which webhooks are signed.
    type: string
    writeOnly: true
  verify_token:
    description: Any words. Enter the same ones beside the webhook's address in the Meta app.
    type: string
    minLength: 1
  error_message: {$ref: "#/$defs/error_message"}
  base_url:
    description: The Graph API's address, with its version.
    type: string
    default: https://graph.facebook.com/v26.0
