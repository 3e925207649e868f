// The shapes of what Python sends, and of what the modules hand each other. Arrays are flat, in row order.

/** @typedef {Uint8Array | Uint16Array | Uint32Array | Float32Array | Float64Array} Numbers */
/** @typedef {[number, number]} Point */
/** @typedef {{name: string, colour: string, shape: string}} ClassStyle */
/** @typedef {Record<string, string>} Settings */

/**
 * @typedef {object} SceneInfo
 * @property {ClassStyle[]} classes
 * @property {string} classPrefix What stands before a class in a sentence, such as "Survived = ".
 * @property {string[]} members Those that are on.
 * @property {[number, string][]} inactive Those that are off, each with its slot among all.
 * @property {Numbers} square Which members are trees, whose regions are not smoothed.
 * @property {boolean} few Whether the map shows the rows of every part.
 * @property {Record<string, Numbers>} codes Each part's true classes.
 * @property {{classes: ClassStyle[], codes: Record<string, Numbers>} | null} colouring The same for another column.
 * @property {Numbers} validationVotes Rows by members.
 * @property {number} block How many test rows a place holds.
 */

/**
 * @typedef {object} Extent
 * @property {Point} low
 * @property {Point} high
 * @property {{title: string, ticks: [number, string][]}[]} axes
 * @property {number} side Cells along each axis. They are numbered row by row from the bottom left.
 * @property {number[][]} centres Those of the cells, along each axis.
 * @property {boolean} flat
 */
/** @typedef {Extent & {points: Record<string, Numbers>, caveat: string}} Plane */
/**
 * @typedef {object} Score
 * @property {number | null} value
 * @property {string} text
 * @property {Numbers} labels
 * @property {Numbers} wrong
 * @property {Record<string, Numbers>} found
 * @property {[string, string][]} byColour Each value that the map can be coloured by, with the accuracy on its rows.
 */
/** @typedef {{label: Numbers, selected: Numbers, inTie: Numbers}} Paint */
/** @typedef {{columns: {name: string, test: string[], validation: string[]}[], target: string, width: number}} TableFrame */

/**
 * @typedef {object} Control
 * @property {string[]} ends
 * @property {string} name The method's parameter.
 * @property {string} setting
 * @property {string} label
 * @property {string} help
 * @property {boolean} slider
 * @property {{value: string, label: string, mark: string}[]} options
 */

/**
 * @typedef {object} Method
 * @property {string} id
 * @property {string} name
 * @property {string} about
 * @property {string} advice On a setting that holds it back, if there is one.
 * @property {[string, string][]} params
 * @property {Record<string, string>} settingNames The setting that holds each parameter, such as `versus.k` for `k`.
 * @property {Control[]} controls
 * @property {string[]} notes
 */

/**
 * @typedef {object} PictureView
 * @property {"picture"} kind
 * @property {number} height
 * @property {number} width
 * @property {number[][] | null} windows Each member's top, left, height and width, if all see a rectangle.
 * @property {number} across How many windows lie side by side.
 * @property {number} editLength The most characters that a drawing may take in a link. It is 0 if one cannot draw.
 */

/**
 * @typedef {object} View
 * @property {"explore" | "diversity" | "chain"} layout
 * @property {boolean} rowsOnly Whether the pointer means the nearest test row, also on a flat map.
 * @property {string} scene The part of a link that names the data, the split and the pool.
 * @property {Method[]} methods One, or two on the same map.
 * @property {string} answers How the keys of the frames that explain a method begin.
 * @property {{id: string, share: boolean}} measure
 * @property {Settings} settings
 * @property {Record<string, Record<string, string>>} options
 * @property {string[]} hidden The layers that are off, controls included.
 * @property {boolean} [layered] Whether a lesson's step has chosen the layers.
 * @property {string} plane A frame's key.
 * @property {string} table A frame's key.
 * @property {Point} point
 * @property {PictureView | {kind: "text", pinned: string} | null} display How a row is shown, besides its columns.
 * @property {(string | null)[]} changes The edited value for each column of the table.
 * @property {[string, string][]} baselines Each name with the key of its frame.
 * @property {(number | null)[]} clusters
 * @property {boolean} [switches] Whether members can be switched off and on.
 * @property {Record<string, string>} [names] The name in links of each setting that has another there.
 * @property {{columns: [string, string][], chosen: string[]} | null} [axes]
 */

/**
 * An instance, and where to look for its data.
 * @typedef {object} Probe
 * @property {number | null} row A test row, or null for a point of unknown class.
 * @property {Point} point
 * @property {[string, number][]} places Each with the instance's position in it, the most exact first.
 */

/** @typedef {{label: number, amounts: Numbers, unit: number, tied: boolean}} Tally */

/**
 * A method's explanation for one instance.
 * @typedef {object} Answer
 * @property {Tally} tally
 * @property {number} decider 0 is the selection, 1 the whole pool and 2 k-NN.
 * @property {Numbers} selected
 * @property {Numbers} inTie Who tied for a place, which the pool's order then gave to some.
 * @property {Numbers} competence
 * @property {string} summary
 * @property {() => {text: string, layers: string[]}[]} steps From the question to the selection.
 * @property {string} rowsName What the legend calls the validation rows that the map marks.
 * @property {string} closest The word for those at the least distance: "nearest" or "most similar".
 * @property {boolean} sumsToOne Whether the competences are shares of one whole.
 * @property {string} measure
 * @property {Record<string, Numbers>} lists The evidence, as `answers.py` names it.
 * @property {string[]} columnNames
 * @property {string} scoreName
 * @property {Numbers} votes
 * @property {Tally} pool
 */

/** @typedef {{error: string, canRetry?: boolean}} Failure It stands in for a frame. Without `canRetry`, it is final. */

/** @typedef {{method: Method, spec: string, answer: Answer | undefined, score: Score | undefined}} Side */

/**
 * All that is on screen at one time. What has not arrived for these very settings is undefined.
 * @typedef {object} RenderState
 * @property {View} view
 * @property {Settings} settings
 * @property {<T>(key: string) => T | undefined} get
 * @property {SceneInfo} info
 * @property {Plane} plane
 * @property {Side[]} sides One for each method.
 * @property {Probe} probe
 * @property {Probe} pinned
 * @property {Answer | undefined} answer The first method's. Without the layer "selection", nobody is selected in it.
 * @property {(layer: string) => boolean} shows Whether a layer is on.
 * @property {import("./stage/steps.js").Step | undefined} step The current one of "Step through", while that is open.
 * @property {string[]} upcoming The layers that later steps of "Step through" turn on.
 * @property {Failure | undefined} failure Why some of the picture is missing.
 * @property {number | null} member The one that is pointed at, or chosen for the background.
 * @property {number | null} lit The same, or else the one whose line on the map is under the pointer.
 */

/**
 * @typedef {object} Actions
 * @property {(changes: Settings) => void} preview Shows settings that are not final yet.
 * @property {(changes: Settings, delay?: number) => void} commit
 * @property {() => void} withdraw Takes back what was previewed.
 * @property {(member: number | null) => void} pointAt
 * @property {(edit: string | undefined) => void} tryEdit Shows an edit that is being drawn, or ends that.
 * @property {() => void} retry Asks again for the frames that have failed.
 * @property {(what: string, details: Record<string, unknown>) => void} send An edit that only the server can make.
 */

/**
 * The keys of the frames that a stage wants, in order.
 * @typedef {object} Needs
 * @property {string} scene
 * @property {string[][]} now What the screen lacks. Each group waits for the one before it.
 * @property {string[]} essential Those of them without which there is no answer.
 * @property {string[]} pointer What lies under the pointer.
 * @property {string[]} later What may be wanted next.
 */

/**
 * @typedef {object} Frames
 * @property {(scene: string, key: string) => any} get The frame, or its failure, or nothing while it is on its way.
 * @property {(scene: string, key: string) => Failure | undefined} failure That of the last request for it.
 * @property {(needs: Needs) => void} want
 * @property {() => void} retry Lets what has failed be asked for again.
 * @property {boolean} isFetching
 */

/**
 * Where a picture lives: in the app, or in a `saved` page, which has only the frames that it came with.
 * @typedef {object} Host
 * @property {Frames} frames
 * @property {import("./hosts/edits.js").PendingEdits} edits
 * @property {boolean} saved
 */

export {};
