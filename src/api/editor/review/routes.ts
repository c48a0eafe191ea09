import {
  AddVotes,
  Amend,
  DescribeReview,
  EnterReview,
  ExportReview,
  FindDrivers,
  GetSheet,
  LeaveReview,
  ListDisputes,
  SendVotes,
  StartReview,
  SummariseReview,
  Undo,
} from "../../../protocol/review";
import { notification, request } from "../route";
import {
  addVotes,
  describeReview,
  exportReview,
  listDisputes,
  sendVotes,
  startReview,
  summariseReview,
} from "./disputes";
import { amend, enterReview, findDrivers, getSheet, leaveReview, undo } from "./voting";

/** Disputes and reviews. */
export const REVIEW_ROUTES = [
  request(AddVotes, addVotes),
  request(Amend, amend),
  request(DescribeReview, describeReview),
  request(EnterReview, enterReview),
  request(ExportReview, exportReview),
  request(FindDrivers, findDrivers),
  request(GetSheet, getSheet),
  request(ListDisputes, listDisputes),
  request(SendVotes, sendVotes),
  request(StartReview, startReview),
  request(SummariseReview, summariseReview),
  request(Undo, undo),
  notification(LeaveReview, leaveReview),
];
