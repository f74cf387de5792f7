/** The sizes of real models, as their configs have them, but with few layers. */
const LAYERS = 4;
export const bart = (vocab_size) => ({
  vocab_size,
  d_model: 1024,
  max_position_embeddings: 1024,
  ...Object.fromEntries(
    ["encoder", "decoder"].flatMap((stack) => [
      [`${stack}_layers`, LAYERS],
      [`${stack}_attention_heads`, 16],
      [`${stack}_ffn_dim`, 4096],
    ]),
  ),
});
export const t5 = (d_model, d_ff, num_heads) => ({
  ...{ vocab_size: 32128, d_model, d_ff, num_heads, d_kv: 64 },
  ...{ num_layers: LAYERS, num_decoder_layers: LAYERS },
});
export const chat = (
  hidden_size,
  intermediate_size,
  num_attention_heads,
  num_key_value_heads,
  head_dim,
  more,
) => ({
  ...{ hidden_size, intermediate_size, num_attention_heads, num_key_value_heads, head_dim },
  ...{ vocab_size: 32000, num_hidden_layers: LAYERS, max_position_embeddings: 4096, layer_types: undefined },
  ...more,
});

/** About twelve of a tiny tokenizer's tokens to the sentence. */
export const article = (sentences) =>
  Array.from({ length: sentences }, (_, day) => `The otters ate ${day + sentences} trout.`).join(" ");
