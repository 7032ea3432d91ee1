TrunkStates:
  type: object
  required: [trunks]
  properties:
    sip_address: {type: string, description: Where this node listens for SIP. Absent without `--sip`.}
    trunks:
      type: array
      items:
        type: object
        required: [name, state, calls]
        properties:
          name: {type: string}
          state: {enum: ["off", starting, ready, registered, failed]}
          calls: {type: integer, description: Under way on this node.}
          error: {type: string, description: "The last one, which stays after the trunk has recovered."}
          error_at: {type: string, format: date-time}
TrunkTest:
  type: object
  additionalProperties: false
  properties:
    config: {type: object, description: A configuration to try in place of the stored one.}
TrunkTestResult:
  type: object
  required: [ok]
  properties:
    ok: {type: boolean}
    error: {$ref: "#/components/schemas/Fault"}
