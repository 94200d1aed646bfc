// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// The cheat codes of forge that these tests use.
interface Vm {
    function addr(uint256 key) external pure returns (address);
    function assertEq(uint256 left, uint256 right) external pure;
    function assertGe(uint256 left, uint256 right, string calldata claim) external pure;
    function chainId(uint256 id) external;
    function deal(address who, uint256 amount) external;
    function expectPartialRevert(bytes4 selector) external;
    function expectRevert(bytes calldata reason) external;
    function getBlockTimestamp() external view returns (uint256);
    function prank(address sender) external;
    function sign(uint256 key, bytes32 digest) external pure returns (uint8 v, bytes32 r, bytes32 s);
    function warp(uint256 time) external;
}

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));

function expectRefusal(string memory why) {
    vm.expectRevert(bytes(why));
}

function skip(uint256 duration) {
    vm.warp(vm.getBlockTimestamp() + duration);
}
