// Reads what `packing.py` writes.

/** @type {Record<string, any>} */
const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** Several contents that share their arrays. Each is decoded when it is first asked for. */
export class Archive {
  #buffer;
  #start;
  #lines;
  /** @type {any[]} */
  #contents = [];

  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    this.#buffer = buffer;
    this.#start = 4 + new DataView(buffer).getUint32(0, true);
    this.#lines = new TextDecoder().decode(new Uint8Array(buffer, 4, this.#start - 4)).split("\n");
    /** The memory that it takes so far. */
    this.bytes = buffer.byteLength;
  }

  /** @param {Response | string} packed Text is base64. */
  static async inflate(packed) {
    const { body } = typeof packed === "string" ? fromBase64(packed) : packed;
    const stream = body?.pipeThrough(new DecompressionStream("deflate"));
    return new Archive(await new Response(stream).arrayBuffer());
  }

  /** @param {number} position */
  at(position) {
    this.#contents[position] ??= JSON.parse(this.#lines[position], (_, value) => this.#revive(value));
    return this.#contents[position];
  }

  /** @param {any} value */
  #revive(value) {
    if (!value?.$) return value;
    if (value.$ in ARRAYS) return new ARRAYS[value.$](this.#buffer, this.#start + value.at, value.length);
    const array = value.$ === "bits" ? bits(value.bytes, value.length) : lookedUp(value.values, value.index);
    this.bytes += array.byteLength;
    return array;
  }
}

/** An archive's only content. @param {Response | string} packed @returns {Promise<{content: any, bytes: number}>} */
export async function unpack(packed) {
  const archive = await Archive.inflate(packed);
  const content = archive.at(0);
  return { content, bytes: archive.bytes };
}

/** @param {string} base64 */
function fromBase64(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(bytes);
}

/** @param {Uint8Array} bytes @param {number} length */
function bits(bytes, length) {
  const array = new Uint8Array(length);
  for (let i = 0; i < length; i++) array[i] = (bytes[i >> 3] >> (7 - (i & 7))) & 1;
  return array;
}

/** @param {Float64Array} values @param {Uint32Array} index */
function lookedUp(values, index) {
  const array = new Float64Array(index.length);
  for (let i = 0; i < index.length; i++) array[i] = values[index[i]];
  return array;
}
