import { isEmpty, omitBy } from "lodash";
import { PROGRESS_TYPE, RECORD_TYPE } from "../../lib/figure/notebook/kernel";
import type { MimeBundle, Output } from "./notebook";
import type { Message } from "./wire";

export interface Progress {
  label: string;
  done: number;
  total: number;
}

interface Display {
  data: MimeBundle;
  metadata?: object;
  transient?: { display_id?: string };
}

/** Accumulates kernel messages into each cell's final outputs, as a Jupyter front end does. */
export class OutputCollector {
  private readonly cells: Output[][] = [];
  private readonly displays = new Map<string, Output[]>();
  private readonly clearBeforeNextOutput = new Set<number>();

  constructor(private readonly onProgress: (progress: Progress) => void) {}

  addMessage(cellIndex: number, { type, content }: Message): void {
    if (type === "clear_output") {
      if (content.wait) this.clearBeforeNextOutput.add(cellIndex);
      else this.cells[cellIndex] = [];
    } else if (type === "stream") {
      const { name, text } = content as { name: string; text: string };
      const outputs = this.prepareOutputs(cellIndex);
      const last = outputs.at(-1);
      if (last?.output_type === "stream" && last.name === name) last.text += text;
      else outputs.push({ name, output_type: "stream", text });
    } else if (type === "display_data" || type === "update_display_data") {
      const { data, metadata = {}, transient } = content as unknown as Display;
      const id = transient?.display_id;
      const instances = (id && this.displays.get(id)) || [];
      for (const instance of instances) Object.assign(instance, { data, metadata });
      if (type === "display_data") {
        const output: Output = { data, metadata, output_type: "display_data" };
        this.prepareOutputs(cellIndex).push(output);
        if (id) this.displays.set(id, [...instances, output]);
      }
      if (data[PROGRESS_TYPE]) this.onProgress(data[PROGRESS_TYPE] as Progress);
    }
  }

  /** Returns a cell's outputs, without the record and progress MIME types. */
  getOutputs(cellIndex: number): Output[] {
    return (this.cells[cellIndex] ?? []).flatMap((output): Output[] => {
      if (output.output_type === "stream") return [output];
      const data = omitBy(output.data, (_, type) => type === RECORD_TYPE || type === PROGRESS_TYPE);
      return isEmpty(data) ? [] : [{ ...output, data }];
    });
  }

  getRecords(): unknown[] {
    const displays = this.cells.flat().filter((output) => output.output_type === "display_data");
    return displays.flatMap(({ data }) => data[RECORD_TYPE] ?? []);
  }

  private prepareOutputs(cellIndex: number): Output[] {
    if (this.clearBeforeNextOutput.delete(cellIndex)) this.cells[cellIndex] = [];
    return (this.cells[cellIndex] ??= []);
  }
}
