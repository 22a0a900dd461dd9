/** Contextor's additions to the Language Server Protocol. */

import {
  NotificationType,
  RequestType,
  type TextDocumentPositionParams,
  type WorkspaceEdit,
} from "vscode-languageclient/node";

export interface ServerStatus {
  state: "loading" | "ready" | "busy" | "error";
  /** Such as "cpu" or "cuda". Empty while loading. */
  device: string;
  /** The cause of an error. */
  message: string;
  /** The name of the one in use, or empty. Older servers leave it out. */
  languageModel?: string;
}

export interface Suggestion {
  code: string;
  imports: string[];
  /** A file's name, "this file", "context model", "generator" or "recipes". */
  origin: string;
  /** From 0 to 1. */
  confidence: number;
  /** The first line of the called function's documentation. May be empty. */
  documentation: string;
  edit: WorkspaceEdit;
}

export const STATUS_NOTIFICATION = new NotificationType<ServerStatus>("contextor/status");

/** Answered best first. */
export const SUGGESTIONS_REQUEST = new RequestType<TextDocumentPositionParams, Suggestion[], void>(
  "contextor/suggestions",
);
