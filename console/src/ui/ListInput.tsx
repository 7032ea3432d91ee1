import { TagsInput, type TagsInputProps } from '@mantine/core';

/** Mantine trims only an item that is ended with Enter, and sees no comma from a phone's keyboard. */
export function ListInput({ onChange, ...rest }: TagsInputProps) {
  const split = (item: string) => (rest.splitChars || rest.value?.includes(item) ? [item] : item.split(','));
  const tidy = (items: string[]) => [
    ...new Set(
      items
        .flatMap(split)
        .map((item) => item.trim())
        .filter(Boolean),
    ),
  ];
  return <TagsInput {...rest} onChange={(items) => onChange?.(tidy(items))} />;
}
