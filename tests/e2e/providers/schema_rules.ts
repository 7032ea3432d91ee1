// What each provider is documented to refuse in a function's declaration. Each check throws.
import assert from 'node:assert/strict';

function* schemasIn(schema: any): Generator<any> {
  if (typeof schema !== 'object' || !schema) return;
  yield schema;
  const maps = [schema.properties, schema.$defs, schema.definitions, schema.anyOf, schema.oneOf, schema.allOf];
  for (const inner of [...maps.flatMap((map) => Object.values(map ?? {})), schema.items, schema.additionalProperties])
    yield* schemasIn(inner);
}

const hasType = (schema: any, type: string) => [schema.type].flat().includes(type);

function refuseKeywords(schema: any, keywords: string): void {
  for (const keyword of keywords.split(' ')) assert.ok(!(keyword in schema), `the keyword ${keyword}`);
}

export function checkForOpenAi(name: string, parameters: any): void {
  assert.match(name, /^[\w-]{1,64}$/);
  assert.ok(parameters.type === 'object' && parameters.properties, 'a root that is no object');
  refuseKeywords(parameters, 'oneOf anyOf allOf enum not');
  for (const schema of schemasIn(parameters)) {
    assert.ok(!hasType(schema, 'array') || schema.items, 'an array without items');
    if (schema.$ref)
      assert.ok(
        decodeURIComponent(schema.$ref)
          .split('/')
          .slice(1)
          .reduce((inner: any, key: string) => inner?.[key.replaceAll('~1', '/')], parameters),
        `dangling ${schema.$ref}`,
      );
  }
}

export function checkForAnthropic(name: string, parameters: any): void {
  checkForOpenAi(name, parameters);
  for (const schema of schemasIn(parameters))
    for (const key of Object.keys(schema.properties ?? {})) assert.match(key, /^[\w.-]{1,64}$/);
}

function checkSubset(parameters: any, refused: string): void {
  for (const schema of schemasIn(parameters)) {
    refuseKeywords(schema, refused);
    assert.ok(schema.anyOf || typeof schema.type === 'string', 'a type that is missing or a list');
    assert.ok(
      (schema.enum ?? []).every((value: unknown) => typeof value === 'string'),
      'an enum that is not of text',
    );
    assert.ok(schema.type !== 'object' || schema.properties, 'an object without properties');
    assert.ok(
      (schema.required ?? []).every((key: string) => key in schema.properties),
      'a required property that is not described',
    );
  }
}

export function checkForGemini(name: string, parameters: any): void {
  checkForOpenAi(name, parameters);
  assert.match(name, /^[A-Za-z_]/);
  checkSubset(
    parameters,
    '$schema $ref const exclusiveMinimum exclusiveMaximum multipleOf uniqueItems propertyNames patternProperties oneOf allOf',
  );
}

export function checkForGigaChat(name: string, parameters: any): void {
  checkForOpenAi(name, parameters);
  checkSubset(parameters, '$ref anyOf oneOf allOf');
}
