Login: {type: string, minLength: 1, maxLength: 254, description: "An e-mail address or a name without spaces, in any letter case."}
Password: {type: string, minLength: 10, maxLength: 256}
Role: {enum: [owner, editor, operator]}
FirstOwner:
  type: object
  required: [login, password]
  additionalProperties: false
  properties:
    login: {$ref: "#/components/schemas/Login"}
    name: {type: string, maxLength: 200}
    password: {$ref: "#/components/schemas/Password"}
NewUser:
  type: object
  required: [login, role, password]
  additionalProperties: false
  properties:
    login: {$ref: "#/components/schemas/Login"}
    name: {type: string, maxLength: 200}
    role: {$ref: "#/components/schemas/Role"}
    password: {$ref: "#/components/schemas/Password"}
UserEdit:
  type: object
  minProperties: 1
  additionalProperties: false
  properties:
    name: {type: string, maxLength: 200}
    role: {$ref: "#/components/schemas/Role"}
    password: {$ref: "#/components/schemas/Password"}
User:
  type: object
  required: [id, login, name, role, created_at]
  properties:
    id: {type: string}
    login: {type: string}
    name: {type: string}
    role: {$ref: "#/components/schemas/Role"}
    created_at: {type: string, format: date-time}
Users:
  type: object
  required: [items]
  properties:
    items: {type: array, items: {$ref: "#/components/schemas/User"}}
