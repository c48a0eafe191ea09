import { FindPassage } from "../../../protocol/hits";
import {
  AddVotes,
  Amend,
  DescribeReview,
  EnterReview,
  ExportReview,
  FindDrivers,
  FindRecipients,
  GetBlindness,
  GetRater,
  NameRater,
  ShowLabels,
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
  findRecipients,
  listDisputes,
  sendVotes,
  startReview,
  summariseReview,
} from "./disputes";
import { findPassage } from "./find-passage";
import {
  amend,
  enterReview,
  findDrivers,
  getBlindness,
  getRater,
  getSheet,
  leaveReview,
  nameRater,
  showLabels,
  undo,
} from "./voting";

/** Disputes and reviews. */
export const REVIEW_ROUTES = [
  request(AddVotes, addVotes),
  request(Amend, amend),
  request(DescribeReview, describeReview),
  request(EnterReview, enterReview),
  request(ExportReview, exportReview),
  request(FindDrivers, findDrivers),
  request(FindPassage, findPassage),
  request(FindRecipients, findRecipients),
  request(GetBlindness, getBlindness),
  request(GetRater, getRater),
  request(GetSheet, getSheet),
  request(ListDisputes, listDisputes),
  request(NameRater, nameRater),
  request(SendVotes, sendVotes),
  request(ShowLabels, showLabels),
  request(StartReview, startReview),
  request(SummariseReview, summariseReview),
  request(Undo, undo),
  notification(LeaveReview, leaveReview),
];
