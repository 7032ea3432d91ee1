description: A bot in a messenger, or a helpdesk in which operators answer.
required: [kind, token]
properties:
  kind:
    description: "`telegram`, `max`, `vk`, `whatsapp` or `chatwoot`."
    type: string
  token:
    description: The platform's access token.
    type: string
    writeOnly: true
  active:
    description: With `false`, nothing is received, and replies wait.
    type: boolean
    default: true
  proxy:
    description: An HTTP proxy, as `http://host:port`.
    type: string
  ca_file:
    description: Certificates (PEM) to trust for the platform in place of the system's.
    type: string
    format: file
$defs:
  agent:
    description: The agent or scenario that answers. It need not be public.
    type: string
  mode:
    description: How messages arrive. By default it is `webhook` where the server has `--public-url`, and otherwise `polling`.
    enum: [polling, webhook]
  groups:
    description: Whether to answer in group chats too.
    type: boolean
  ask_phone:
    description: Puts a button that shares the user's number under the greeting, while the number is not known.
    type: boolean
  error_message:
    description: What the user is told when the agent cannot answer. By default, an apology in English or Russian.
    type: string
    minLength: 1
