import type { Refusal } from '../target.js';
import { bodyFailure, readBody, searchableTexts } from './body.js';
import { type HttpRequest, type HttpResponse, httpFailure, refusalOf } from './messages.js';
import type { Body } from './streams.js';

export interface CallResult {
  /** The request, before the caller's cookies were added. */
  request: HttpRequest;
  response: HttpResponse;
  body: Body;
  /** All that came back, also on the tries before the last, to be searched for canaries. */
  searchable: string[];
  /** Why this is no good answer: its status, a body that was cut short, or an error that the body reports. */
  failure: string | undefined;
  /** Set if that failure is a deliberate no. */
  refusal: Refusal | undefined;
}

export function resultOf(request: HttpRequest, response: HttpResponse, retried: HttpResponse[] = []): CallResult {
  const body = readBody(response);
  const searchable = [
    ...searchableTexts(response, body),
    ...retried.flatMap((each) => searchableTexts(each, readBody(each))),
  ];
  const failure = httpFailure(response) ?? bodyFailure(body);
  return { request, response, body, searchable, failure, refusal: refusalOf(response) };
}
